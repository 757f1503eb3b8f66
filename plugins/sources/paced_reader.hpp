#pragma once

#include "imageio/gap_finder.hpp"
#include "path_reader.hpp"
#include "wall_clock.hpp"

namespace oreflow::sources {

// Plays "PATH?live" as a camera would give it. Its samples stay replayed.
class PacedReader : public DecodingReader {
 public:
  static bool is_asked_for(const std::string& uri);

  explicit PacedReader(const PathReader::Options& options) : options_(options) {}

  Description configure(const std::string& uri, Host& host) override;
  SourceInfo open() override;
  std::optional<Capture<MakeShot>> read(const std::stop_token& stop) override;
  bool follows_damage() const override { return files_->follows_damage(); }

 private:
  double interval_before_s(Stamp& recorded);

  PathReader::Options options_;
  Host* host_ = nullptr;
  std::optional<PathReader> files_;
  std::optional<double> fps_;
  std::optional<int> loops_;
  imageio::GapFinder gaps_;
  WallClock clock_;
  std::optional<double> recorded_s_;  // of the frame before
  std::optional<double> due_s_;       // steady time
  double interval_s_ = 0;
  bool warned_ = false;
};

}  // namespace oreflow::sources
