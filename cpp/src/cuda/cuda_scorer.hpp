// The optional GPU back end. Both functions throw BC_DEVICE_ERROR where there is no usable GPU.
#pragma once

#include <memory>
#include <string>

#include "core/beam/cpu_scorer.hpp"

namespace bc {

std::string cuda_device_name();

std::unique_ptr<Scorer> make_cuda_scorer(const TrainingSet& data, const bc_beam_options& options,
                                         CpuScorer& cpu, Execution& execution);

}  // namespace bc
