// CountVectorizer on integers alone, so that no runtime's locale or regular expressions matter.
//
// The input is UTF-8, one padded row for each document. All documents become one stream of symbols:
// a character of the vocabulary has a symbol of its own, and all others share a few. Words and
// n-grams are found by their hash, and then compared in full.

#include <algorithm>
#include <numeric>
#include <random>

#include "translators/sklearn/common/categories.h"
#include "translators/sklearn/common/search.h"
#include "translators/translator.h"

namespace onnxferry::sklearn {
namespace {

constexpr int64_t kPadding = 0xFF;  // No UTF-8 has this byte.
constexpr int64_t kBoundary = 0;  // The symbol between documents, and the unit that no term holds.
constexpr int64_t kBlock = 128;   // Code points in one block of the two-level table.

struct TextAttrs {
  enum class Analyzer : uint8_t { kWord, kChar, kCharInWords };
  Analyzer analyzer = Analyzer::kWord;

  Tensor blocks;      // By code point / kBlock, a row of `classes`.
  Tensor classes;     // By that row and code point % kBlock, a character's class.
  Tensor expansions;  // By class: the symbols that preprocessing gives, and then -1.
  Tensor casing;      // By class: 1 if cased, 0 if not, -1 if case ignores it. Only for Greek.
  int64_t sigma = 0;  // The class of the capital sigma; the next one is that at the end of a word.
  Tensor in_word;     // By symbol. For characters, a word is whatever is not white space.
  int64_t space = 0;

  int64_t shortest_word = 2;
  Tensor word_symbols;  // The known words, one after another. Word i is unit i + 1.
  Tensor word_lengths;
  Tensor is_stop_word;  // By unit.

  Tensors terms;    // For each length that occurs: [terms, length] units.
  Tensors columns;  // And their columns.

  void Read(AttrReader& read) {
    using enum Analyzer;
    read("analyzer", analyzer, {{"word", kWord}, {"char", kChar}, {"char_wb", kCharInWords}});
    read("blocks", blocks)("classes", classes)("expansions", expansions)("casing", casing);
    read("sigma", sigma)("in_word", in_word)("space", space)("shortest_word", shortest_word);
    read("word_symbols", word_symbols)("word_lengths", word_lengths)("is_stop_word", is_stop_word);
    read.Numbered("terms", terms).Numbered("columns", columns);
  }
};

struct CountAttrs {
  int64_t width = 0;
  bool binary = false;
  DType dtype = kInt64;
  void Read(AttrReader& read) { read("width", width)("binary", binary)("dtype", dtype); }

  // The matrix of counts, from one index into it for each occurrence.
  Value Tally(Value cells, const Size& rows) const {
    Builder& builder = cells.builder();
    const Value counts =
        ScatterElements(Full(builder, kInt32, {rows * width}, 0), cells,
                        Full(builder, kInt32, cells.shape(), 1), 0, binary ? "none" : "add");
    return Cast(Reshape(counts, {rows, width}), dtype);
  }
};

// A vector of units, and the document of each.
struct Stream {
  Value units;
  Value documents;

  Stream At(Value positions) const {
    return {Gather(units, positions), Gather(documents, positions)};
  }
};

Value TruePositions(Value mask) { return Squeeze(NonZero(mask), {0}); }

Value Entry(const Tensor& table, Value index) {
  const Value entry = Gather(index.builder().Constant(table), index);
  return entry.dtype() == kBool ? entry : Cast(entry, kInt64);
}

// Element i of the result is element i + by of x, or `fill` outside it.
Value Shifted(Value x, int64_t by, int64_t fill) {
  const Value padded = Pad(x, {std::max<int64_t>(-by, 0)}, {std::max<int64_t>(by, 0)}, fill);
  return Narrow(padded, 0, std::max<int64_t>(by, 0), x.size(0));
}

// Each position gives those of its row of `choices` that are not negative.
Stream Expanded(const Stream& stream, Value choices) {
  const Value flat = Reshape(choices, {choices.count()});
  const Value kept = TruePositions(flat >= 0);
  return {Gather(flat, kept), Gather(stream.documents, kept / choices.size(1))};
}

// Ends each document with one code point past all those that the tables tell apart.
Stream Decode(Value text, int64_t last_code) {
  const Value rows = Pad(Cast(text, kInt64), {0, 0}, {0, 1}, kPadding);
  const Value bytes = Reshape(rows, {rows.count()});
  const Value column = Mod(Iota(text.builder(), bytes.size(0)), rows.size(1));
  const Value is_lead = (bytes < 0x80) | ((bytes >= 0xC0) & (bytes < kPadding));
  const Value starts = TruePositions(is_lead | (column == text.size(1)));

  const Value padded = Pad(bytes, {0}, {3});
  const Value lead = Gather(padded, starts);
  auto extend = [&](Value code, int64_t i) {
    return code * 64 + Mod(Gather(padded, starts + i), 64);
  };
  const Value two = extend(Mod(lead, 32), 1);
  const Value three = extend(extend(Mod(lead, 16), 1), 2);
  const Value four = Minimum(extend(extend(extend(Mod(lead, 8), 1), 2), 3), last_code - 1);
  const Value code = Where(
      lead < 0x80, lead,
      Where(lead < 0xE0, two, Where(lead < 0xF0, three, Where(lead < kPadding, four, last_code))));
  return {code, starts / rows.size(1)};
}

// A capital sigma has another lower case after a cased letter and before none.
Value WithFinalSigmas(Value classes, const TextAttrs& attrs) {
  const Value casing = Entry(attrs.casing, classes);
  const Value counted = Gather(casing, TruePositions(casing >= 0));
  const Value rank = Maximum(CumSum(Cast(casing >= 0, kInt64), 0) - 1, 0);
  const Value ends_word = Gather(Shifted(counted, -1, 0) - Shifted(counted, 1, 0), rank) == 1;
  return classes + Cast((classes == attrs.sigma) & ends_word, kInt64);
}

Stream Preprocess(Value text, const TextAttrs& attrs) {
  const Stream codes = Decode(text, attrs.blocks.count() * kBlock - 1);
  Value classes = Entry(
      attrs.classes, Entry(attrs.blocks, codes.units / kBlock) * kBlock + Mod(codes.units, kBlock));
  if (attrs.casing.defined()) classes = WithFinalSigmas(classes, attrs);
  return Expanded(codes, Entry(attrs.expansions, classes));
}

// Hashes known sequences as sums of units times weights, with weights under which no two collide.
class Dictionary {
 public:
  Dictionary(const Ints& units, const Ints& lengths) : order_(lengths.size()) {
    const int64_t longest = std::ranges::max(lengths);
    // The search is in float64, so a hash must stay below 2^53.
    const int64_t limit = (int64_t{1} << 53) / longest / (std::ranges::max(units) + 2);
    std::mt19937_64 random;  // NOLINT(bugprone-random-generator-seed): exports are reproducible.
    for (int attempt = 0; hashes_.empty() || std::ranges::adjacent_find(hashes_) != hashes_.end();
         ++attempt) {
      Require(attempt < 100, "the vocabulary lists a term twice");
      weights_.resize(longest);
      std::ranges::generate(weights_, [&] { return random() % limit; });
      hashes_.clear();
      auto next = units.begin();
      for (int64_t length : lengths) {
        hashes_.push_back(std::inner_product(next, next + length, weights_.begin(), int64_t{0}));
        next += length;
      }
      std::iota(order_.begin(), order_.end(), 0);
      std::ranges::sort(order_, {}, [&](int32_t i) { return hashes_[i]; });
      std::ranges::sort(hashes_);
    }
  }

  Tensor weights() const { return Tensor::Vector(weights_); }

  // The only known sequence that each hash can stand for.
  Value Candidates(Value hashes) const {
    const Value sorted = hashes.builder().Constant(Tensor::Of({1, std::ssize(hashes_)}, hashes_));
    const Value below = CountBelow(Unsqueeze(Cast(hashes, kFloat64), {1}), sorted);
    return Entry(Tensor::Vector(order_), Minimum(Squeeze(below, {1}), std::ssize(hashes_) - 1));
  }

 private:
  Ints weights_;
  std::vector<double> hashes_;  // Sorted.
  std::vector<int32_t> order_;
};

// One unit for each word and each document's end. Short words and stop words are left out.
Stream Words(const Stream& text, const TextAttrs& attrs) {
  const Value in_word = Cast(Entry(attrs.in_word, text.units), kInt64);
  // Every symbol belongs to a run: a word, or a single symbol outside one.
  const Value starts_run = (in_word * Shifted(in_word, -1, 0)) == 0;
  const Value starts = TruePositions(starts_run);
  const Value run = CumSum(Cast(starts_run, kInt64), 0) - 1;
  const Value ends =
      Concat({Narrow(starts, 0, 1, starts.size(0) - 1), starts.builder().Vector({run.size(0)})}, 0);
  auto sum_by_run = [&](Value x) {
    const Value totals = Pad(CumSum(x, 0), {1}, {0});
    return Gather(totals, ends) - Gather(totals, starts);
  };

  const Ints lengths = attrs.word_lengths.ToVector<int64_t>();
  const Dictionary dictionary(attrs.word_symbols.ToVector<int64_t>(), lengths);
  const Value offset = Minimum(Iota(run.builder(), run.size(0)) - Gather(starts, run),
                               std::ranges::max(lengths) - 1);
  const Value word =
      dictionary.Candidates(sum_by_run(text.units * Entry(dictionary.weights(), offset)));

  std::vector<int32_t> word_starts(lengths.size());
  std::exclusive_scan(lengths.begin(), lengths.end(), word_starts.begin(), int64_t{0});
  const Value place = Gather(Entry(Tensor::Vector(word_starts), word), run) + offset;
  const Value expected = Entry(attrs.word_symbols, Minimum(place, attrs.word_symbols.count() - 1));
  const Value known = (sum_by_run(Cast(expected != text.units, kInt64)) == 0) &
                      (ends - starts == Entry(attrs.word_lengths, word));

  const Stream first = text.At(starts);
  const Value units = Where(known, word + 1, kBoundary);
  const Value is_token = (Gather(in_word, starts) == 1) & (ends - starts >= attrs.shortest_word);
  const Value kept = (is_token & !Entry(attrs.is_stop_word, units)) | (first.units == kBoundary);
  return Stream{units, first.documents}.At(TruePositions(kept));
}

// Two or more white spaces become one plain space.
Stream Characters(const Stream& text, const TextAttrs& attrs) {
  const Value white = Cast((!Entry(attrs.in_word, text.units)) & (text.units != kBoundary), kInt64);
  const Value units = Where(white * Shifted(white, 1, 0) == 1, attrs.space, text.units);
  return Stream{units, text.documents}.At(TruePositions(white * Shifted(white, -1, 0) == 0));
}

// Each word between two spaces of its own, and then a boundary.
Stream CharactersInWords(const Stream& text, const TextAttrs& attrs) {
  const Value in_word = Cast(Entry(attrs.in_word, text.units), kInt64);
  const Value first = in_word - Shifted(in_word, -1, 0) == 1;
  const Value last = in_word - Shifted(in_word, 1, 0) == 1;
  const Value nothing = FullLike(in_word, -1);
  const Value own = Where((in_word == 1) | (text.units == kBoundary), text.units, nothing);
  return Expanded(text, Stack({Where(first, attrs.space, nothing), own,
                               Where(last, attrs.space, nothing), Where(last, kBoundary, nothing)},
                              1));
}

// For each place where a term of one length starts, its cell in the flattened matrix of counts.
Value CellsOf(const Stream& stream, const Tensor& terms, const Tensor& columns, int64_t width) {
  const int64_t length = terms.size(1);
  const Dictionary dictionary(terms.ToVector<int64_t>(), Ints(terms.size(0), length));
  const Ints weights = dictionary.weights().ToVector<int64_t>();
  Values units;
  Value hash;
  for (int64_t i = 0; i < length; ++i) {
    units.push_back(Shifted(stream.units, i, kBoundary));
    hash = i == 0 ? units[i] * weights[i] : hash + units[i] * weights[i];
  }
  const Value term = dictionary.Candidates(hash);
  const Value wrong = ReduceSum(Cast(Entry(terms, term) != Stack(units, 1), kInt32), {1});
  return Gather(stream.documents * width + Entry(columns, term), TruePositions(wrong == 0));
}

Value CountTerms(Value text, const TextAttrs& attrs, const CountAttrs& counts) {
  using enum TextAttrs::Analyzer;
  const Stream symbols = Preprocess(text, attrs);
  const Stream stream = attrs.analyzer == kWord   ? Words(symbols, attrs)
                        : attrs.analyzer == kChar ? Characters(symbols, attrs)
                                                  : CharactersInWords(symbols, attrs);
  Values found;
  for (size_t i = 0; i < attrs.terms.size(); ++i) {
    found.push_back(CellsOf(stream, attrs.terms[i], attrs.columns.at(i), counts.width));
  }
  return counts.Tally(Concat(found, 0), text.size(0));
}

struct VocabularyAttrs {
  Tensor vocabulary;
  void Read(AttrReader& read) { read.Required("vocabulary", vocabulary); }
};

// From a row of strings for each document, which the user has split.
Value CountGivenTerms(Value terms, const VocabularyAttrs& attrs, const CountAttrs& counts) {
  const Value columns = PositionIn(Reshape(terms, {terms.count()}), attrs.vocabulary);
  const Value known = TruePositions(columns < counts.width);
  return counts.Tally(known / terms.size(1) * counts.width + Gather(columns, known), terms.size(0));
}

constexpr Translator kText[] = {
    {"count_terms", Bind<CountTerms>},
    {"count_given_terms", Bind<CountGivenTerms>},
};

}  // namespace

std::span<const Translator> TextTranslators() { return kText; }

}  // namespace onnxferry::sklearn
