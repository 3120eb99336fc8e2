//! The filament on both back ends.

mod accuracy;
#[path = "../common/mod.rs"]
mod common;
mod failures;
mod instructions;
mod ktr;
#[path = "../common/master.rs"]
mod master;
mod protocols;
mod repeatability;

use swarmfit::backend::Backend;

fn main() {
    common::Suite::default()
        .once(named![
            accuracy::the_steady_force_is_exact,
            protocols::a_filament_describes_its_protocol,
            instructions::portable_code_is_exact_and_has_the_same_bits,
            instructions::avx2_is_exact_and_has_the_same_bits,
            instructions::avx512_is_exact_and_has_the_same_bits
        ])
        .on_both(named![
            accuracy::exact_reproduces_the_four_unit_table,
            accuracy::exact_reproduces_the_24_unit_table,
            accuracy::fixed_step_reproduces_the_four_unit_table,
            accuracy::fixed_step_agrees_with_the_exact_method_on_24_units,
            accuracy::means_variances_and_events_match_the_master_equation,
            accuracy::a_steady_start_stays_steady_for_any_number_of_units,
            accuracy::a_late_output_is_as_accurate_as_an_early_one,
            accuracy::standard_errors_match_the_spread_over_seeds,
            repeatability::the_launch_shape_changes_nothing,
            repeatability::the_batch_around_a_set_changes_nothing,
            repeatability::a_run_splits_at_any_repetition,
            repeatability::a_huge_batch_gives_each_set_its_own_row,
            failures::the_work_limit_is_sharp_to_one_change,
            failures::a_failure_spoils_no_other_set,
            failures::a_step_that_is_too_long_is_reported,
            failures::rates_of_zero_give_the_obvious_force,
            failures::one_repetition_has_no_standard_error,
            protocols::force_against_pca_is_exact_in_any_order,
            protocols::force_against_pca_fails_where_it_has_no_meaning,
            protocols::restretch_reproduces_the_four_unit_table,
            protocols::a_normalized_restretch_scales_its_errors_too,
            protocols::the_last_beat_matches_the_master_equation,
            protocols::pacing_warns_until_it_has_settled,
            ktr::ktr_matches_the_master_equation,
            ktr::ktr_is_exact_on_any_time_scale_up_to_its_limit,
            ktr::ktr_is_the_half_time_of_a_restretch,
            ktr::ktr_has_honest_errors_and_little_bias,
            ktr::a_tiny_force_is_noisy_but_does_not_fail,
            ktr::the_work_limit_of_ktr_is_sharp,
            ktr::ktr_depends_on_neither_the_batch_nor_the_launch,
        ])
        .on(
            &[Backend::Gpu],
            named![
                repeatability::generic_and_specialized_kernels_give_the_same_bits,
                repeatability::the_gpu_takes_the_paths_of_the_cpu,
                repeatability::shifts_change_no_bit,
                repeatability::a_full_card_gives_each_set_its_own_bits,
                failures::a_block_too_large_for_shared_memory_still_runs
            ],
        )
        .run()
}
