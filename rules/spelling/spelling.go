// Package spelling finds what a mistyped word may stand for.
package spelling

import (
	"slices"
	"strings"
)

// Distance counts the typos between two words: a byte that is wrong, missing or extra, or two that are swapped.
func Distance(a, b string) int {
	// rows[i][j] is the distance between a[:i] and b[:j].
	rows := make([][]int, len(a)+1)
	for i := range rows {
		rows[i] = make([]int, len(b)+1)
		for j := range rows[i] {
			if i == 0 || j == 0 {
				rows[i][j] = i + j
				continue
			}
			replaced := rows[i-1][j-1]
			if a[i-1] != b[j-1] {
				replaced++
			}
			rows[i][j] = min(replaced, rows[i-1][j]+1, rows[i][j-1]+1)
			if isSwap := i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]; isSwap {
				rows[i][j] = min(rows[i][j], rows[i-2][j-2]+1)
			}
		}
	}
	return rows[len(a)][len(b)]
}

// Nearest returns the choice that is fewest typos away from a word, or "" if none is near. The choices must
// be in lower case. If the word contains a choice, or a choice the word, they are at most two typos apart.
func Nearest(word string, choices []string) string {
	word = strings.ToLower(word)
	best, bestDistance := "", len(word)/3+2
	for _, choice := range choices {
		if len(word) > 2*len(choice)+2 {
			continue
		}
		distance := Distance(word, choice)
		overlaps := strings.Contains(choice, word) || strings.Contains(word, choice)
		if len(word) > 2 && overlaps {
			distance = min(distance, 2)
		}
		if distance < bestDistance {
			best, bestDistance = choice, distance
		}
	}
	return best
}

// Containing lists the choices that contain most of a word's three-letter runs, best first. It suits long
// names, of which people type only a part.
func Containing(word string, choices []string) []string {
	const run = 3
	runs := max(1, len(word)-run+1)
	shared := func(choice string) (count int) {
		for i := range runs {
			if strings.Contains(choice, strings.ToLower(word[i:min(i+run, len(word))])) {
				count++
			}
		}
		return count
	}
	near := slices.DeleteFunc(slices.Clone(choices), func(choice string) bool { return 2*shared(choice) <= runs })
	slices.SortStableFunc(near, func(a, b string) int { return shared(b) - shared(a) })
	return near
}
