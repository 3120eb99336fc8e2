function known = completed_options()
    % COMPLETED_OPTIONS A field for each public function, with the names of its options in functionSignatures.json.
    signatures = jsondecode(fileread('matlab/resources/functionSignatures.json'), 'makeValidName', false);
    for name = setdiff(fieldnames(signatures)', {'_schemaVersion'})
        inputs = signatures.(name{1}).inputs;
        if ~iscell(inputs)
            inputs = num2cell(inputs);
        end
        options = inputs(cellfun(@(one) strcmp(one.kind, 'namevalue'), inputs));
        known.(name{1}) = cellfun(@(one) one.name, options(:)', 'UniformOutput', false);
    end
end
