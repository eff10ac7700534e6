#include "pages/page.hpp"

#include "base/errors.hpp"

namespace paraiso::pages {
namespace {

std::string_view web_file(std::string_view name) {
  for (const toolchain::SourceFile& file : web_files()) {
    if (file.path.substr(file.path.rfind('/') + 1) == name) return file.text;
  }
  throw InternalError("a page lacks " + std::string(name));
}

/// With no `<`, nothing in it can end its script element.
std::string inert(const Json& data) {
  std::string text;
  for (const char letter : data.dump(-1, ' ', false, Json::error_handler_t::replace))
    text += letter == '<' ? "\\u003c" : std::string(1, letter);
  return text;
}

}  // namespace

std::string page(std::string_view name, const Json& data) {
  std::string_view rest = web_file(name);
  std::string text;
  for (std::size_t open = 0; (open = rest.find("{{")) != std::string_view::npos;
       rest.remove_prefix(rest.find("}}", open) + 2)) {
    const std::string_view part = rest.substr(open + 2, rest.find("}}", open) - open - 2);
    text.append(rest.substr(0, open)).append(part == "data" ? inert(data) : std::string(web_file(part)));
  }
  return text.append(rest);
}

}  // namespace paraiso::pages
