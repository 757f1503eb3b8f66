// Scores of graphs that find objects in frames. The nodes truth.labels and score.bubbles do the comparing.
#pragma once

#include "learning/measurer.hpp"
#include "learning/segmentation_verdict.hpp"

namespace oreflow::core {

// Whether the graph has a segmenter and, unless label images are given, nothing to train.
bool is_scored_as_segmenter(const Document& document, bool has_label_images, Registry& registry);

struct LabelledFrames {
  std::string frames;
  std::string labels;  // empty where none were found
};
// Finds frames/ or images/ beside truth/, masks/ or labels/, from either the first or the folder that holds
// both.
LabelledFrames labelled_frames(const std::string& input);

// Of the graph's last segmenter, against the label images or, where `labels` is empty, the source's own
// truth.
SegmenterVerdict score_segmenter(const Document& document, const std::string& labels,
                                 Environment& environment, int threads, const Measurer::Drive& drive);

}  // namespace oreflow::core
