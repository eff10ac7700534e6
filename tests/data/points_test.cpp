#include <gmock/gmock.h>

#include <string>

#include "base/errors.hpp"
#include "data/text/table.hpp"

namespace paraiso::data {
namespace {

void expect_points(const std::string& text) {
  SCOPED_TRACE(text);
  EXPECT_NO_THROW(EXPECT_THAT(parse_points(text, "p.csv", 2).values, testing::ElementsAre(0.5, 0.25, 3, 4)));
}

void expect_no_points(const std::string& text, const std::string& message) {
  EXPECT_THAT([&] { return parse_points(text, "p.csv", 2); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr(message)))
      << text;
}

TEST(Points, GoByTheirHeadings) {
  for (const std::string above :
       {"y,x", "# y,x", "# y x", "#Y,X", "Probes, second try\ny,x", "Along x, then y\ny,x", "y,x\nm,m",
        "y [m],x/m", "pos_y,pos_x", "yPos,xPos", "y_m,x_m", "y position,x position", "# y,x\n# two probes",
        "\"y\n(m)\",\"x\n(m)\""})
    expect_points(above + "\n0.25,0.5\n4,3\n");
  expect_points("# y,x\n0.25 0.5\n4 3\n");
  expect_points("y;x\n0,25;0,5\n4;3\n");
}

TEST(Points, MayStandAmongOtherColumns) {
  for (const std::string above :
       {"id,x,y", "id,pos_x,pos_y", "x_err,x,y", "#,x,y", ",x,y", "Station #,x,y", "z,x,y"})
    expect_points(above + "\n7,0.5,0.25\n9,3,4\n");
  expect_points("id x (m) y (m)\n7 0.5 0.25\n9 3 4\n");
  expect_points("\"x\" \"y\"\n\"7\" 0.5 0.25\n\"9\" 3 4\n");
  expect_points("\ty\tx\n7\t0.25\t0.5\n9\t4\t3\n");
  expect_points("name,x,y\nprobe #1,0.5,0.25\n\"far; north\",3,4\n");
  expect_points("Run 7\nname\tx\ty\nNorth pier\t0.5\t0.25\n2nd\t3\t4\n");
  expect_points("x,day,y,note\n0.5,2024-01-02,0.25,\n3,NaN,4,moved\n");
  expect_points("x\ty\tnote\n0.5\t0.25\t\n3\t4\tmoved\n");
}

TEST(Points, AreInOrderIfNothingSaysOtherwise) {
  for (const std::string above : {"", "My probes", "# two probes", "# at y = 0.25, along x",
                                  "# positions (x, y)", "V1,V2", "easting,northing"})
    expect_points(above + "\n0.5,0.25\n3,4\n");
  expect_points(",0,1\n0,0.5,0.25\n1,3,4\n");
  expect_points("A 0.5 0.25\nB 3 4\n");
  EXPECT_THAT(parse_points("# x and y\n0.5 0.25 7\n", "p.csv", 3).values, testing::ElementsAre(0.5, 0.25, 7));
  EXPECT_THAT(parse_points("0.5,0.25,7\n", "p.csv", 2).values, testing::ElementsAre(0.5, 0.25, 7));
  EXPECT_THAT(parse_points("depth\n0.5\n", "p.csv", 1).values, testing::ElementsAre(0.5));
}

TEST(Points, AreNeverGuessed) {
  const std::string unclear = "does not say which of the";
  for (const std::string above : {"northing,easting", "# lat lon", "row,col", "# row,col", "x,z", "x,x",
                                  "x2,x1", "# columns: y x", "# fixed y, varying x"})
    expect_no_points(above + "\n0.5,0.25\n", unclear);
  for (const std::string above :
       {"station,easting,northing", "# station a b", "x_err,east,y", "# start time x y"})
    expect_no_points(above + "\n0.75,0.5,0.25\n", unclear);
  expect_no_points("vel_x,vel_y,a,b\n0.5,0.25,3,4\n", unclear);
  expect_no_points("1,0.5,0.25\n2,3,4\n", "the first could number the points");
  expect_no_points("0,1\n0.5,0.25\n", "pandas");
}

TEST(Points, AreNeverDropped) {
  expect_no_points("name,x,y\nA,unknown,unknown\nB,3,4\n", "p.csv:2:");
  expect_no_points("name,x,y\nA,,\nB,3,4\n", "p.csv:2:");
  expect_no_points("name,x,y\nA,0.5\n2nd,3,4\n", "p.csv:2:");
  expect_no_points("name,x,y\n#NV,0.5,0.25\nB,3,4\n", "p.csv:2: '#NV'");
}

}  // namespace
}  // namespace paraiso::data
