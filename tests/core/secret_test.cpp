#include <gtest/gtest.h>

#include <oreflow/secret.hpp>

namespace oreflow::testing {
namespace {

TEST(Secrets, AreHiddenWhereverAnAddressHoldsThem) {
  EXPECT_EQ(without_passwords("cannot open rtsp://ann:p@s/s@cam:554/a or mqtt://b:c@d"),
            "cannot open rtsp://ann:***@cam:554/a or mqtt://b:***@d");
  EXPECT_EQ(without_passwords("http://cam/v?user=a&PWD=x=y&fps=5 failed; key=kept"),
            "http://cam/v?user=a&PWD=***&fps=5 failed; key=kept");
  EXPECT_EQ(without_passwords("rtsp://cam/user=a&password=b"), "rtsp://cam/user=a&password=***");
  for (const char* harmless : {"ann@cam rtsp://cam:554/a", "rtsp://ann@cam:554/a", "://", ""})
    EXPECT_EQ(without_passwords(harmless), harmless);
}

}  // namespace
}  // namespace oreflow::testing
