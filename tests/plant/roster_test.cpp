#include "service/roster.hpp"

#include "support/files.hpp"

namespace oreflow::testing {
namespace {

class Roster : public ::testing::Test {
 protected:
  Roster() {
    write_file(folder_ / "cell.yaml",
               "oreflow: 1\nparams: {gain: 1}\nnodes: {a: {type: t, gain: $gain, path: $line}}");
  }
  core::RosterRequest request(const std::vector<std::string>& graphs) const {
    return {.graphs = graphs, .shipped = {folder_.path()}, .state = core::StateFolder(folder_ / "state")};
  }
  static std::string nodes_of(const core::Draft& line) {
    return line.errors.empty() ? line.document.nodes.flow_text() : line.errors[0].what();
  }

  Scratch folder_;
};

TEST_F(Roster, LinesThatShareAGraphKeepTheirOwnNamesAndParameters) {
  core::RosterRequest three = request({"cell", folder_ / "cell.yaml", folder_ / "cell.yaml"});
  three.overrides = {core::Override::parse("gain=2"), core::Override::parse("cell-2:gain=3")};
  const core::Roster roster = core::read_roster(three);
  EXPECT_TRUE(roster.errors.empty() && !roster.of_plant_file);
  ASSERT_EQ(roster.lines.size(), 3);
  EXPECT_EQ(nodes_of(roster.lines[0]), "{a: {type: t, gain: 2, path: cell}}");
  EXPECT_EQ(nodes_of(roster.lines[1]), "{a: {type: t, gain: 3, path: cell-2}}");
  EXPECT_EQ(nodes_of(roster.lines[2]), "{a: {type: t, gain: 2, path: cell-3}}");
}

TEST_F(Roster, OneLineIsReadWhateverAilsTheOthers) {
  write_file(folder_ / "plant.yaml",
             "oreflow: 1\ndefaults: {graph: cell.yaml, params: {gain: 4}}\nlines: {x: {graph: lost}, y: {}}");
  const core::RosterRequest plant = request({folder_ / "plant.yaml"});
  const core::Roster roster = core::read_roster(plant);
  ASSERT_TRUE(roster.of_plant_file);
  EXPECT_TRUE(nodes_of(roster.lines.at(0)).starts_with("no file or shipped graph"));
  EXPECT_EQ(nodes_of(roster.lines.at(1)), "{a: {type: t, gain: 4, path: y}}");

  core::SiteFile site;
  site.params.set(Setting::scalar("gain"), Setting::scalar("5"));
  EXPECT_EQ(nodes_of(core::read_line(plant, "y", site)), "{a: {type: t, gain: 5, path: y}}");
  EXPECT_THROW(core::read_line(plant, "z", site), std::runtime_error);
}

TEST_F(Roster, ASiteFileGivesBackItsTextsOrIsNotWritten) {
  const std::filesystem::path path = folder_ / "a.site.yaml";
  core::SiteFile site;
  for (const char* text : {"“a”", "a\rb", "\u200B", "\u00A0", "Flotación", "!a", "0,5"})
    site.params.set(Setting::scalar(std::to_string(site.params.keys.size())), Setting::scalar(text));
  site.write(path);
  const std::string saved = site.params.flow_text();
  site.params.set(Setting::scalar("bell"), Setting::scalar("\a"));
  EXPECT_THROW(site.write(path), SettingError);
  EXPECT_EQ(core::SiteFile::read(path).params.flow_text(), saved);
}

}  // namespace
}  // namespace oreflow::testing
