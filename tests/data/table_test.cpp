#include "data/text/table.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <string>
#include <string_view>

#include "base/errors.hpp"

namespace paraiso::data {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

void expect_sample(std::string_view bytes) {
  SCOPED_TRACE(bytes);
  const Array array = parse_table(bytes, "a.csv");
  EXPECT_THAT(array.shape, ElementsAre(2, 3));
  EXPECT_THAT(array.values, ElementsAre(1.5, -2, 3000, 4, 0.25, 6));
}

void expect_refusal(std::string_view bytes, const std::string& message) {
  EXPECT_THAT([&] { return parse_table(bytes, "a.csv"); }, ThrowsMessage<InputError>(HasSubstr(message)))
      << bytes;
}

TEST(Table, TakesEverySeparator) {
  expect_sample("1.5,-2,3000\n4,0.25,6\n");
  expect_sample("1.5,\t-2, 3000,\n4,\t0.25, 6,\n");
  expect_sample("1,5;-2;3000\n4;0,25;6\n");
  expect_sample("1.5;-2;3000\n4;0.25;6\n");
  expect_sample("1,5\t-2\t3000\n4\t0,25\t6\n");
  expect_sample("  1.5  -2   3000\n  4    0.25    6");
}

TEST(Table, TakesEverySpellingOfANumber) {
  expect_sample("\uff11\uff0e\uff15,-2,3000\n4,0.25,6\n");
  expect_sample("+1.5,-2.,3E3\n4d0,.25,6\n");
  expect_sample("\"1,5\",\"-2\",\"3000\"\n\"4\",\"0,25\",\"6\"\n");
  expect_sample("1.5\u00a0\u22122 3000\n\u201c4\u201d\u00a00.25 6\n");
  EXPECT_THAT(parse_table("nan -inf", "a.csv").values, ElementsAre(testing::IsNan(), -INFINITY));
}

TEST(Table, SkipsWhatIsNotData) {
  expect_sample("Run 7, second try\n\nx,y,z\n1.5,-2,3000 # first\n,,\n# 9,9,9\n4,0.25,6\n\n");
  expect_sample("sep=;\nx;y;z\n---;---;---\n1,5;-2;3000\n4;0,25;6\n");
}

TEST(Table, TakesEveryEncodingAndLineEnd) {
  expect_sample("\ufeff1.5,-2,3000\r\n4,0.25,6\r\n");
  expect_sample("T in \xb0,y,z\r1.5,\xa0-2,3000\r4,0.25,6\r");
  for (const std::u16string_view mark : {u"\ufeff", u""}) {
    std::string little;
    std::string big;
    for (const char16_t unit : std::u16string(mark) + u"1.5\t\u22122\t3000\r\n4\t0.25\t6\r\n") {
      little += {static_cast<char>(unit), static_cast<char>(unit >> 8)};
      big += {static_cast<char>(unit >> 8), static_cast<char>(unit)};
    }
    expect_sample(little);
    expect_sample(big);
  }
}

TEST(Table, KeepsBothAxesOfOneLineOrColumn) {
  EXPECT_THAT(parse_table("depth\n1\n2\n3\n", "a.csv").shape, ElementsAre(3, 1));
  EXPECT_THAT(parse_table("1,2,3", "a.csv").shape, ElementsAre(1, 3));
  EXPECT_THAT(parse_table("1,2\n3,4", "a.csv").shape, ElementsAre(2, 2));
}

TEST(Table, NamesTheLineOfAFault) {
  expect_refusal("1,2\r\n\r\n3\r\n", "a.csv:3: the number of columns is 1 here, but 2 on line 1");
  expect_refusal("1,2,3\n4,,6\n", "a.csv:2: column 2 is empty");
  expect_refusal("1,2\n3,4 m\n", "a.csv:2: '4 m' in column 2 is not a number");
  expect_refusal("a,b,c\n1,2,\n3,4,\n", "a.csv:2: column 3 is empty");
  expect_refusal("1,1e999\n", "a.csv:1: '1e999'");
  expect_refusal("1,2\nTotal,2\n", "a.csv:2: 'Total'");
  expect_refusal("x,y\n", "a.csv: no line starts with a number");
  expect_refusal("", "a.csv: no line starts with a number");
  expect_refusal(std::string("PK\3\4\0\0", 6), "a.csv: this is not text");
}

TEST(Table, NeverTakesADamagedRowForAHeadingOrComment) {
  expect_refusal("O.5,2\n3,4\n", "a.csv:1: 'O.5' is not a number");
  expect_refusal("1.O\n3\n", "a.csv:1: '1.O'");
  expect_refusal("depth\nabout 1.5\n3\n", "a.csv:2: 'about' is not a number");
  expect_refusal("depth\n\"\"\n3\n", "a.csv:2: column 1 is empty");
  expect_refusal("NA\n3\n", "a.csv:1: 'NA'");
  expect_refusal("1\n#DIV/0!\n3\n", "a.csv:2: '#DIV/0!'");
}

TEST(Table, RefusesWhatHasTwoReadings) {
  expect_refusal("1,234\t5\n", "could be for decimals or for thousands");
  expect_refusal("1.234;5\n", "could be for decimals or for thousands");
  expect_refusal("1.234;0,5\n", "different decimal marks");
  expect_refusal("1,5\n2,05\n", "a.csv:2: '2,05' could be one number or two");
  expect_refusal("depth\n1,5\n2,5\n", "a.csv:2: '1,5' could be one number or two");
  expect_refusal("1\u202f234\n", "is not a number");
  expect_refusal(",a,b\n0.5,1.5,2\n1,3,4\n", "a.csv:2: the first column has no heading");
  expect_refusal("a b\n1 1.5 2\n2 3 4\n", "a.csv:1: this could be a title, or headings");
}

TEST(Table, SkipsTheLabelsOfRows) {
  expect_sample(",a,b,c\n0,1.5,-2,3000\n1,4,0.25,6\n");
  expect_sample(",0,1,2\n0,1.5,-2,3000\n1,4,0.25,6\n");
  expect_sample("\t0\t1\t2\n0\t1.5\t-2\t3000\n1\t4\t0.25\t6\n");
  expect_sample(",a,b,c\n2024-01-01,1.5,-2,3000\n2024-01-02,4,0.25,6\n");
  expect_sample("\"\";\"V1\";\"V2\";\"V3\"\n\"1\";1,5;-2;3000\n\"2\";4;0,25;6\n");
  expect_sample("\"V1\" \"V2\" \"V3\"\n\"1\" 1.5 -2 3000\n\"2\" 4 0.25 6\n");
  expect_sample("\"1\" 1.5 -2 3000\n\"2\" 4 0.25 6\n");
  expect_sample("a b c\nnorth 1.5 -2 3000\nsouth 4 0.25 6\n");
  expect_sample("Run 7\nname,a,b,c\nP1,1.5,-2,3000\n\"far, south\",4,0.25,6\n");
  expect_sample("a,b,c\n\"1,5\",-2,3000\n4,\"0,25\",6\n");
}

TEST(Table, ReadsMoreNamedRowsThanItHolds) {
  std::string text = "name,a\n";
  for (int row = 0; row < 10'005; ++row) text += "P,7\n";
  EXPECT_THAT(parse_table(text, "a.csv").shape, ElementsAre(10'005, 1));
}

TEST(Table, DropsNoValueOrRowAsALabel) {
  expect_refusal("a,b\nabout,2\n3,4\n", "a.csv:2: 'about' is not a number");
  expect_refusal("a,b\n\u20ac1.5,2\n\u20ac3,4\n", "a.csv:2:");
  expect_refusal(",1,2\n3,4,5\n", "a.csv:1: column 1 is empty");
  expect_refusal("name,a,b\nP,1\nQ,1,2\nR,3,4\n", "a.csv:2: this is neither a row of 3 columns");
  expect_refusal("name,a\nP,1\nQ,2\nTotal,3\n", "a.csv:4: 'Total' sums up");
}

TEST(Table, TakesNoHeadingOfPandasForValues) {
  for (const char* text : {"0,1\n0.5,2.0\n", "0\t1\t2\n5\t6\t7\n", "0\n0.5\n2.0\n"})
    expect_refusal(text, "could be values, or the headings that pandas gives");
  for (const char* text : {"0.0,1\n5,6\n", "0, 1\n5, 6\n", "a,b\n0,1\n5,6\n", "# a b\n0 1\n5 6\n", "0\n5\n"})
    EXPECT_EQ(parse_table(text, "a.csv").shape[0], 2) << text;
  EXPECT_THAT(parse_table("0,1\n5,6\n", "a.csv", {.rows = 2}).values, ElementsAre(0, 1, 5, 6));
}

TEST(Table, RefusesASpreadsheetsErrorInAnyLanguageAndPlace) {
  for (const std::string error :
       {"#WERT!", "#SPILL!", "#NV", "#N/A", "#N/D", "#NOM?", "#\u00a1VALOR!", "#\u041d/\u0414",
        "#HI\u00c1NYZIK", "#GETTING_DATA", "#\u6ea2\u51fa!", "Err:502"}) {
    expect_refusal(error + ";2\n3;4\n", "a.csv:1: '" + error + "' in column 1 is a spreadsheet's error");
    expect_refusal("1\t2\n" + error + "\t" + error + "\n", "a.csv:2: '" + error + "' in column 1");
    expect_refusal("1,2," + error + "\n3,4," + error + "\n", "a.csv:1: '" + error + "' in column 3");
    expect_refusal("depth\n" + error + "\n3\n", "a.csv:2: '" + error + "'");
    expect_refusal("1\n" + error + "\n", "a.csv:2: '" + error + "'");
  }
}

TEST(Table, StillSkipsCommentsWithoutASpace) {
  expect_sample(
      "#DATA\n#A,B,C\n1.5,-2,3000 #OK\n#9,9,9\n#NOTE check 2\n#old,1,2\n4,0.25,6#last\n####\n#END\n");
  expect_sample("#T/K RHO P\n#WARNING! do not edit this\n1.5 -2 3000 #OK\n4 0.25 6\n");
}

TEST(Table, JoinsTheLinesOfAQuotedCell) {
  expect_sample("A 5\" pipe\n\"depth\n(m)\",\"rate\n2\",c\n1.5,-2,3000\n4,0.25,6\n");
  expect_refusal("1,2\n\"3,4\n5,6\n", "a.csv:2: a quote is never closed");
  EXPECT_THAT(parse_table("Title\n\"\"\ndepth\n1.5\n", "a.csv").values, ElementsAre(1.5));
}

}  // namespace
}  // namespace paraiso::data
