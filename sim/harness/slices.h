// Faster slices and concatenations for CXXRTL's values. It must come before cxxrtl.h.
//
// CXXRTL shifts a whole value to reach any part of it, so a struct costs the square of its width,
// both to compile and to run. These touch only the words that hold the part, and have no loops.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#define INLINE inline __attribute__((always_inline))

namespace cxxrtl {

template <size_t Bits> struct value;
template <class Expression> struct expr_base;

// How many of `count` bits from bit `at` on lie in the same word as the first.
constexpr size_t in_first_word(size_t at, size_t count) {
    return count < 32 - at % 32 ? count : 32 - at % 32;
}

constexpr uint32_t ones(size_t count) { return ~0u >> (32 - count); }

template <size_t At, size_t Count> INLINE void clear_bits(uint32_t *words) {
    if constexpr (Count > 0) {
        constexpr size_t piece = in_first_word(At, Count), shift = At % 32;
        constexpr uint32_t mask = ones(piece) << shift;
        words[At / 32] &= ~mask;
        clear_bits<At + piece, Count - piece>(words);
    }
}

// Copies `Count` bits into a place in `words` that is clear.
template <size_t To, size_t From, size_t Count, size_t Bits>
INLINE void copy_bits(uint32_t *words, const value<Bits> &source) {
    if constexpr (Count > 0) {
        constexpr size_t piece = in_first_word(To, Count), shift = From % 32;
        constexpr uint32_t mask = ones(piece);
        uint32_t bits = source.data[From / 32] >> shift;
        if constexpr (shift + piece > 32) bits |= source.data[From / 32 + 1] << (32 - shift);
        if constexpr (From + piece < Bits) bits &= mask;  // A value has zeros above its width.
        words[To / 32] |= bits << To % 32;
        copy_bits<To + piece, From + piece, Count - piece>(words, source);
    }
}

template <class High, class Low> struct Concatenation;

template <class High, class Low> INLINE auto concatenate(High &high, Low &low) {
    return Concatenation<High, Low>{{}, high, low};
}

// What a slice and a concatenation share. Each has a `copy_to`, which puts it at bit `At`.
template <class Self, size_t Bits> struct View {
    static constexpr size_t bits = Bits;

    INLINE value<Bits> val() const {
        value<Bits> result;
        static_cast<const Self *>(this)->template copy_to<0>(result.data);
        return result;
    }
    INLINE operator value<Bits>() const { return val(); }

    template <class Low> INLINE auto concat(Low &&low) {
        return concatenate(*static_cast<Self *>(this), low);
    }
};

template <class Whole, size_t Start, size_t Bits> struct Slice : View<Slice<Whole, Start, Bits>, Bits> {
    Whole &whole;

    template <size_t At> INLINE void copy_to(uint32_t *words) const {
        copy_bits<At, Start, Bits>(words, whole);
    }
    INLINE void operator=(value<Bits> part) {
        clear_bits<Start, Bits>(whole.data);
        copy_bits<Start, 0, Bits>(whole.data, part);
    }
};

template <class High, class Low>
struct Concatenation : View<Concatenation<High, Low>, High::bits + Low::bits> {
    High &high;
    Low &low;

    template <size_t At> INLINE void copy_to(uint32_t *words) const {
        low.template copy_to<At>(words);
        high.template copy_to<At + Low::bits>(words);
    }
    INLINE void operator=(value<High::bits + Low::bits> both) {
        high = both.template slice<High::bits + Low::bits - 1, Low::bits>().val();
        low = both.template slice<Low::bits - 1, 0>().val();
    }
};

// CXXRTL's values inherit `slice` and `concat` from this.
template <size_t Bits> struct expr_base<value<Bits>> {
    using Value = value<Bits>;

    template <size_t At> INLINE void copy_to(uint32_t *words) const {
        copy_bits<At, 0, Bits>(words, *static_cast<const Value *>(this));
    }
    template <size_t Stop, size_t Start = Stop> INLINE auto slice() {
        return Slice<Value, Start, Stop - Start + 1>{{}, *static_cast<Value *>(this)};
    }
    template <size_t Stop, size_t Start = Stop> INLINE auto slice() const {
        return Slice<const Value, Start, Stop - Start + 1>{{}, *static_cast<const Value *>(this)};
    }
    template <class Low> INLINE auto concat(Low &&low) {
        return concatenate(*static_cast<Value *>(this), low);
    }
    template <class Low> INLINE auto concat(Low &&low) const {
        return concatenate(*static_cast<const Value *>(this), low);
    }
};

}  // namespace cxxrtl
