#include "dsl/fault.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <utility>

#include "base/unicode.hpp"

namespace paraiso::dsl {
namespace {

constexpr std::size_t kNotesShown = 12;
/// Of a line, on each side of the place.
constexpr std::size_t kBytesShown = 300;
constexpr std::size_t kLongestCompared = 64;

struct Position {
  std::ptrdiff_t line = 1;
  std::string_view before;  ///< The line up to the place.
  std::string_view after;   ///< The rest of it.
};

Position position_of(const Span& span) {
  const std::string_view text = span.file->text;
  const std::string_view head = text.substr(0, span.begin);
  const std::string_view tail = text.substr(head.size());
  const std::vector<int>& ends = span.file->line_ends;
  return {1 + (std::ranges::lower_bound(ends, span.begin) - ends.begin()), head.substr(head.rfind('\n') + 1),
          tail.substr(0, tail.find('\n'))};
}

std::string excerpt(const Span& span, std::string_view hint) {
  auto [line, before, after] = position_of(span);
  const auto is_inside_character = [](std::string_view text, std::size_t at) {
    return (text[at] & 0xC0) == 0x80;
  };
  while (!before.empty() && (before.size() > kBytesShown || is_inside_character(before, 0)))
    before.remove_prefix(1);
  std::size_t end = std::min(after.size(), kBytesShown);
  while (end < after.size() && is_inside_character(after, end)) ++end;
  after = after.substr(0, end);
  std::string shown = fmt::format("{}{}", before, after);
  std::ranges::replace_if(
      shown, [](unsigned char letter) { return letter < ' '; }, ' ');
  // Nobody can see one, and it explains whatever else went wrong on its line.
  if (shown.substr(0, shown.find('#')).find("\u00A0") != std::string::npos)
    hint = "this line has a no-break space: type a plain one";
  const std::size_t width = base::decode(after.substr(0, std::max(span.end - span.begin, 0))).size();
  const std::string number = fmt::format("{:>3}", line);
  return fmt::format("\n{} | {}\n{} | {}^{}{}{}", number, shown, std::string(number.size(), ' '),
                     std::string(base::decode(before).size(), ' '),
                     std::string(width > 1 ? width - 1 : 0, '~'), hint.empty() ? "" : " ", hint);
}

std::string notes_text(const std::vector<Word>& notes) {
  std::string text;
  const std::size_t count = notes.size();
  for (std::size_t k = 0; k < count; ++k) {
    if (count > kNotesShown && k == kNotesShown / 2) {
      text += fmt::format("\n... {} more calls ...", count - kNotesShown);
      k += count - kNotesShown;
    }
    text += fmt::format("\n{}: note: {}", notes[k].span.location(), notes[k].text);
  }
  return text;
}

std::u32string folded(std::string_view text) {
  std::u32string letters = base::decode(text);
  for (char32_t& letter : letters) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return letters;
}

/// Insertions, deletions, replacements and swaps of neighbours.
std::size_t edit_distance(const std::u32string& a, const std::u32string& b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min(
          {cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

}  // namespace

std::string_view Span::text() const { return std::string_view(file->text).substr(begin, end - begin); }

std::string Span::location() const {
  if (file->is_option) return file->name;
  const Position position = position_of(*this);
  return fmt::format("{}:{}:{}", file->name, position.line, base::decode(position.before).size() + 1);
}

bool Span::is_in_library() const { return file != nullptr && file->library_entry.file != nullptr; }

std::string Span::users_location(const Span& call) const {
  if (!is_in_library()) return location();
  return fmt::format("{}: in the module {}", (call.file != nullptr ? call : file->library_entry).location(),
                     quote(std::filesystem::path(file->name).stem().string()));
}

Fault::Fault(const Span& where, std::string what_is_wrong, std::string what_to_try)
    : span(where), message(std::move(what_is_wrong)), hint(std::move(what_to_try)) {}

Fault Fault::with_note(const Span& where, std::string text) && {
  notes.push_back({std::move(text), where});
  return std::move(*this);
}

std::string render(const Fault& fault, std::string_view severity) {
  if (fault.span.file == nullptr || fault.span.file->is_option) {
    return fmt::format("{}{}{}{}", fault.span.file ? fault.span.file->name + ": " : "", fault.message,
                       fault.hint.empty() ? "" : "; ", fault.hint);
  }
  std::vector<Word> notes = fault.notes;
  const auto heading = [&](const Span& span, std::string_view hint) {
    return fmt::format("{}: {}: {}{}", span.location(), severity, fault.message, excerpt(span, hint));
  };
  if (!fault.span.is_in_library()) return heading(fault.span, fault.hint) + notes_text(notes);
  Word own{"in a module that this brings in", fault.span.file->library_entry};
  const auto nearest = std::ranges::find_if(
      notes, [](const Word& note) { return !note.span.is_in_library() && !note.span.file->is_option; });
  if (nearest != notes.end()) {
    own = *nearest;
    notes.erase(nearest);
  }
  return fmt::format("{}\n{}: note: it arises here{}{}", heading(own.span, own.text), fault.span.location(),
                     excerpt(fault.span, fault.hint), notes_text(notes));
}

std::string quote(std::string_view text) { return fmt::format("'{}'", text); }

std::string quote_all(const std::vector<std::string>& names) {
  std::string text;
  for (std::size_t k = 0; k < names.size(); ++k) {
    text += (k == 0 ? "" : k + 1 == names.size() ? " and " : ", ") + quote(names[k]);
  }
  return text;
}

std::string did_you_mean(std::string_view name, const std::vector<std::string>& candidates,
                         std::string otherwise) {
  if (name.size() > kLongestCompared) return otherwise;
  const std::u32string wanted = folded(name);
  std::size_t least = (wanted.size() + 1) / 3 + 1;
  const std::string* nearest = nullptr;
  for (const std::string& candidate : candidates) {
    if (candidate == name || candidate.size() > kLongestCompared) continue;
    // Every short name is near every single letter.
    if (candidate.size() == 1 && name.size() > 1) continue;
    const bool is_cut_short = name.size() > 2 && candidate.starts_with(name);
    const std::size_t distance = is_cut_short ? 1 : edit_distance(wanted, folded(candidate));
    if (distance < least) {
      least = distance;
      nearest = &candidate;
    }
  }
  return nearest ? fmt::format("did you mean {}?", quote(*nearest)) : otherwise;
}

}  // namespace paraiso::dsl
