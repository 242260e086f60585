package target

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"viberevert/rules/secrets"
)

// ParseTime reads `2 hours ago`, `yesterday 13:00`, `13:00` or `2027-01-02 13:00`, in the zone of now.
// Git's own reader makes a date of any text, so that a typing error would pick a wrong moment.
func ParseTime(text string, now time.Time) (time.Time, error) {
	text = strings.Join(strings.Fields(text), " ")
	readers := []func(string, time.Time) (time.Time, bool){readDate, readClock, readAgo}
	for _, read := range readers {
		if at, isRead := read(text, now); isRead {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is no time; write it as `1 hour ago`, `yesterday 13:00` or `2027-01-02 13:00`",
		secrets.Mask(text))
}

func readDate(text string, now time.Time) (time.Time, bool) {
	layouts := []string{
		time.DateOnly, "2006-01-02 15:04", time.DateTime, "2006-01-02T15:04", "2006-01-02T15:04:05", time.RFC3339,
		"2006-01-02 15:04 -0700", "2006-01-02 15:04:05 -0700",
	}
	zone := now.Location()
	text, isUTC := strings.CutSuffix(strings.ToUpper(text), " UTC")
	if isUTC {
		zone = time.UTC
	}
	for _, layout := range layouts {
		if at, err := time.ParseInLocation(layout, text, zone); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}

func readClock(text string, now time.Time) (time.Time, bool) {
	switch day, clock, _ := strings.Cut(strings.ToLower(text), " "); {
	case day == "now" && clock == "":
		return now, true
	case day == "yesterday" && clock == "": // as in git
		return now.AddDate(0, 0, -1), true
	case day == "yesterday":
		text, now = clock, now.AddDate(0, 0, -1)
	case day == "today":
		text = clock
	case text == "":
		return time.Time{}, false
	}
	return readDate(strings.TrimSpace(now.Format(time.DateOnly)+" "+text), now)
}

var unitLengths = map[string]time.Duration{
	"second": time.Second, "sec": time.Second, "minute": time.Minute, "min": time.Minute, "hour": time.Hour,
	"day": 24 * time.Hour, "week": 7 * 24 * time.Hour, "month": 30 * 24 * time.Hour, "year": 365 * 24 * time.Hour,
}

// readAgo also takes git's spelling for a shell, `1.hour.30.minutes.ago`.
func readAgo(text string, now time.Time) (time.Time, bool) {
	const longest = 100 * 365 * 24 * time.Hour
	words := strings.Fields(strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(text), ".", " "), " ago"))
	isRead := len(words) > 0 && len(words)%2 == 0
	for ; isRead && len(words) > 0; words = words[2:] {
		count, err := strconv.ParseUint(words[0], 10, 32)
		unit := unitLengths[strings.TrimSuffix(words[1], "s")]
		isRead = err == nil && unit > 0 && time.Duration(count) <= longest/unit
		now = now.Add(-time.Duration(count) * unit)
	}
	return now, isRead
}
