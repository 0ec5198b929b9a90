package config

import (
	"testing"
	"time"
	_ "time/tzdata"
)

func TestNextOpen_UsesLocalTime(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	const layout = "Mon 2006-01-02 15:04 MST"
	nights := Hours{Windows: List{"23:00-07:00"}, Days: List{"sat"}}
	for _, tc := range []struct {
		hours         Hours
		now, expected string
	}{
		{nights, "Sat 2027-01-02 12:00 EST", "Sat 2027-01-02 23:00 EST"},
		{nights, "Sun 2027-01-03 06:00 EST", "Sun 2027-01-03 06:00 EST"},
		{nights, "Sat 2027-01-02 06:00 EST", "Sat 2027-01-02 23:00 EST"},
		{nights, "Sun 2027-01-03 07:00 EST", "Sat 2027-01-09 23:00 EST"},
		{nights, "Sun 2027-03-14 07:00 EDT", "Sat 2027-03-20 23:00 EDT"},
		{nights, "Sun 2027-11-07 06:59 EST", "Sun 2027-11-07 06:59 EST"},
		{Hours{Windows: List{"02:30-05:00"}}, "Sun 2027-03-14 00:00 EST", "Sun 2027-03-14 03:30 EDT"},
		{Hours{Windows: List{"22:00-23:00", "13:00-14:00"}}, "Mon 2027-01-04 09:00 EST", "Mon 2027-01-04 13:00 EST"},
		{Hours{}, "Mon 2027-01-04 09:00 EST", "Mon 2027-01-04 09:00 EST"},
	} {
		now, _ := time.ParseInLocation(layout, tc.now, zone)
		if actual := tc.hours.NextOpen(now).Format(layout); actual != tc.expected {
			t.Errorf("%v.NextOpen(%s) = %s, expected %s", tc.hours, tc.now, actual, tc.expected)
		}
	}
}
