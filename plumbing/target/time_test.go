package target

import (
	"testing"
	"time"
)

func TestParseTime(t *testing.T) {
	now := time.Date(2027, 1, 2, 15, 30, 0, 0, time.FixedZone("", 2*3600))
	for text, want := range map[string]string{
		"1 hour ago": "01-02 14:30", "2.Days.3.min.ago": "12-31 15:27", "yesterday": "01-01 15:30",
		"yesterday 9:05": "01-01 09:05", "today": "01-02 00:00", " 13:00 ": "01-02 13:00", "now": "01-02 15:30",
		"2027-01-01": "01-01 00:00", "2027-01-02 13:00": "01-02 13:00", "2027-01-02T13:00:00Z": "01-02 15:00",
		"2027-01-02 13:00 utc": "01-02 15:00",

		"": "", "ago": "", "1 huor ago": "", "3": "", "-1 hour ago": "", "25:00": "", "999999 years ago": "",
	} {
		got := ""
		if at, err := ParseTime(text, now); err == nil {
			got = at.In(now.Location()).Format("01-02 15:04")
		}
		if got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}
