package ledger

import "testing"

func TestCostJSON_DistinguishesUnknownFromZero(t *testing.T) {
	for cost, expected := range map[Cost]string{{}: "null", KnownCost(0): "0", KnownCost(2.5): "2.5"} {
		data, err := cost.MarshalJSON()
		requireNoError(t, err)
		var decoded Cost
		requireNoError(t, decoded.UnmarshalJSON(data))
		if string(data) != expected || decoded != cost {
			t.Errorf("%v is encoded as %s and decoded as %v", cost, data, decoded)
		}
	}
}

func TestDescribeCost_MarksEstimatedAndPartialCosts(t *testing.T) {
	cost := KnownCost(2.61)
	for usage, expected := range map[Usage]string{
		{Partial: true}:                              "unknown",
		{Cost: cost}:                                 "$2.61",
		{Cost: cost, Estimated: true}:                "about $2.61",
		{Cost: cost, Partial: true}:                  "at least $2.61",
		{Cost: cost, Estimated: true, Partial: true}: "at least ~$2.61",
	} {
		if actual := usage.DescribeCost(); actual != expected {
			t.Errorf("%+v: DescribeCost() = %q, expected %q", usage, actual, expected)
		}
	}
}
