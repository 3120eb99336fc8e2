function label = channel_label(channel, channels)
    % CHANNEL_LABEL What an axis calls one of a model's output channels.
    label = 'Output';
    if channels > 1
        label = sprintf('Channel %d', channel);
    end
end
