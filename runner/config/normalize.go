package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Normalize fills in the defaults that depend on other settings, and validates the combination of settings.
func (s *Settings) Normalize() error {
	s.applyDerivedDefaults()
	if err := s.validateMaps(); err != nil {
		return err
	}
	switch {
	case s.CurrentBranch && s.Land != LandManual:
		return errors.New("with --current-branch the commits are already on your branch; pass --land manual")
	case s.Metric != "" && s.Minimize == s.Maximize:
		return errors.New("--metric needs either --minimize or --maximize")
	case s.Metric == "" && (s.Minimize || s.Maximize):
		return errors.New("--minimize and --maximize need a --metric command")
	}
	return nil
}

func (s *Settings) applyDerivedDefaults() {
	for kind, document := range s.Require {
		document.Path = cmp.Or(document.Path, LookupDocumentKind(kind).Path)
	}
	defaultIntent := IntentFeature
	if s.Check != "" {
		defaultIntent = IntentBug
	}
	s.Intent = cmp.Or(s.Intent, defaultIntent)

	defaultReview := ReviewAdvisory
	if s.Land != LandManual {
		defaultReview = ReviewGate
	}
	s.Review = cmp.Or(s.Review, defaultReview)
	s.Push = s.Push || s.Land == LandPR
}

// validateMaps validates the settings whose keys have a wildcard.
func (s *Settings) validateMaps() error {
	for _, role := range slices.Sorted(maps.Keys(s.Roles)) {
		if !slices.Contains(Roles(), role) {
			return fmt.Errorf("unknown role %q; did you mean %q?", role, ClosestName(role, Roles()))
		}
	}
	for kind := range s.Require {
		if LookupDocumentKind(kind) == (DocumentKind{}) {
			return fmt.Errorf("require.%s: unknown document kind; expected changelog, design or adr", kind)
		}
	}
	for name, price := range s.Prices {
		if price.Input == nil || price.Output == nil {
			return fmt.Errorf("prices.%s needs both input and output", name)
		}
	}
	return nil
}
