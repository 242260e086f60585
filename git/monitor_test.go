package git

import (
	"strings"
	"testing"
)

func TestOnlyAWholeAnswerOfTheMonitorCounts(t *testing.T) {
	const whole = "000atoken\x000007a/b0005\x000000"
	if data, err := readUntilFlush(strings.NewReader(whole)); err != nil || string(data) != "token\x00a/b\x00" {
		t.Errorf("got %q, %v", data, err)
	}
	bad := []string{"0003", "zzzz"}
	for size := range len(whole) {
		bad = append(bad, whole[:size])
	}
	for _, answer := range bad {
		if _, err := readUntilFlush(strings.NewReader(answer)); err == nil {
			t.Errorf("%q passed as whole", answer)
		}
	}
}
