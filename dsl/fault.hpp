// Places in source text, and the messages that point at them.
#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <vector>

namespace paraiso::dsl {

struct SourceFile;

/// A range of bytes in a file.
struct Span {
  const SourceFile* file = nullptr;
  int begin = 0;
  int end = 0;

  [[nodiscard]] Span to(const Span& last) const { return {file, begin, last.end}; }
  [[nodiscard]] std::string_view text() const;
  /// FILE:LINE:COLUMN, with columns counted in characters.
  [[nodiscard]] std::string location() const;
  [[nodiscard]] bool is_in_library() const;
  /// The location, for a failure in a run. One in the library follows that of the user's `call`, or `use`.
  [[nodiscard]] std::string users_location(const Span& call) const;
};

struct SourceFile {
  std::string name;
  std::string text;        ///< UTF-8 with LF line ends.
  bool is_option = false;  ///< The text came from the command line, and `name` is the whole option.
  std::vector<int> line_ends;
  Span library_entry;  ///< For a module of the library, the item of the recipe's `use` that leads to it.
};

/// A piece of text and where it was written.
struct Word {
  std::string text;
  Span span;
};

/// A user's mistake on its way out of the front end. Code that knows no place leaves the span empty,
/// and the nearest expression or statement fills it in.
struct Fault : std::exception {
  Fault(const Span& where, std::string what_is_wrong, std::string what_to_try = {});
  [[nodiscard]] const char* what() const noexcept override { return message.c_str(); }
  [[nodiscard]] Fault with_note(const Span& where, std::string text) &&;

  Span span;
  std::string message;
  std::string hint;
  std::vector<Word> notes;  ///< Related places and the chain of calls, innermost first.
};

/// Runs `work`, and gives `span` to a fault that has none.
template <class Work>
auto located(const Span& span, const Work& work) {
  try {
    return work();
  } catch (Fault& fault) {
    if (fault.span.file == nullptr) fault.span = span;
    throw;
  }
}

/// Runs `work`, and adds a link to the chain of calls of any fault: `in 'NAME', VERB here`.
template <class Work>
auto chained(const Span& span, std::string_view name, std::string_view verb, const Work& work) {
  try {
    return work();
  } catch (Fault& fault) {
    if (fault.span.file != nullptr && span.file != nullptr) {
      fault.notes.push_back({"in '" + std::string(name) + "', " + std::string(verb) + " here", span});
    }
    throw;
  }
}

/// The whole message: place, `severity`, source line, caret, hint and notes. A fault inside the library
/// leads with the nearest line of the user's own.
[[nodiscard]] std::string render(const Fault& fault, std::string_view severity);

[[nodiscard]] std::string quote(std::string_view text);
/// `'a', 'b' and 'c'`
[[nodiscard]] std::string quote_all(const std::vector<std::string>& names);
/// `did you mean 'NAME'?` for the nearest candidate, or `otherwise` if none is near.
[[nodiscard]] std::string did_you_mean(std::string_view name, const std::vector<std::string>& candidates,
                                       std::string otherwise = {});

}  // namespace paraiso::dsl
