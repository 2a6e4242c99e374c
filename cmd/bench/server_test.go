package main

import "testing"

func TestRequestRate(t *testing.T) {
	const summary = "  191042 requests in 5.00s, 75.1MB read\n"
	const rate = "Requests/sec:  38208.40\nTransfer/sec:     15.02MB\n"
	if got, err := requestRate(summary + rate); got != 38208.4 || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	for _, report := range []string{
		summary,
		summary + "  Non-2xx or 3xx responses: 12\n" + rate,
		summary + "  Socket errors: connect 0, read 64, write 0, timeout 0\n" + rate,
	} {
		if got, err := requestRate(report); err == nil {
			t.Errorf("%q gave %v", report, got)
		}
	}
}
