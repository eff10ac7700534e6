// Writes source a line at a time, and owns its braces and indentation.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <utility>

namespace paraiso::backends {

class CodeWriter {
 public:
  /// Closes its brace when it ends.
  class Scope {
   public:
    Scope(CodeWriter& writer, std::string closing, int indent)
        : writer_(writer), closing_(std::move(closing)), indent_(indent) {
      writer_.depth_ += indent_;
    }
    ~Scope() {
      writer_.depth_ -= indent_;
      writer_.put(closing_);
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    CodeWriter& writer_;
    std::string closing_;
    int indent_;
  };

  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    put(fmt::format(format, std::forward<Args>(args)...));
  }
  /// For braces that open and close in different calls.
  void open(const std::string& heading) {
    put(heading + " {");
    depth_ += 2;
  }
  void close() {
    depth_ -= 2;
    put("}");
  }
  void append(const CodeWriter& other) {
    for (std::size_t begin = 0, end = 0; begin < other.text_.size(); begin = end + 1) {
      end = other.text_.find('\n', begin);
      put(other.text_.substr(begin, end - begin));
    }
  }
  void blank() { text_ += '\n'; }

  template <class... Args>
  [[nodiscard]] Scope block(fmt::format_string<Args...> format, Args&&... args) {
    put(fmt::format(format, std::forward<Args>(args)...) + " {");
    return {*this, "}", 2};
  }
  /// A block that a semicolon ends: a struct, a lambda or a table.
  template <class... Args>
  [[nodiscard]] Scope definition(fmt::format_string<Args...> format, Args&&... args) {
    put(fmt::format(format, std::forward<Args>(args)...) + " {");
    return {*this, "};", 2};
  }
  [[nodiscard]] Scope name_space(const std::string& name) {
    const std::string heading = name.empty() ? "namespace" : "namespace " + name;
    put(heading + " {");
    return {*this, "}  // " + heading, 0};
  }

  /// Defines a constant array if it has rows, and returns what initialises a runtime::List of them.
  template <class Rows>
  std::string table(std::string_view type, const std::string& name, const Rows& rows) {
    if (rows.size() == 0) return "{}";
    if constexpr (std::is_arithmetic_v<std::decay_t<decltype(rows[0])>>) {
      line("constexpr {} {}[] = {{{}}};", type, name, fmt::join(rows, ", "));
    } else {
      const auto scope = definition("constexpr {} {}[] =", type, name);
      for (const auto& row : rows) line("{},", row);
    }
    return name;
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void put(const std::string& line) { text_.append(depth_, ' ').append(line).push_back('\n'); }

  std::string text_;
  int depth_ = 0;
};

}  // namespace paraiso::backends
