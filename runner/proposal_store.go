package runner

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/host"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/store"
)

// ProposalStore stores the open proposals of a repository, and which defects have been triaged.
type ProposalStore struct {
	store store.Store
}

// proposalsFile is the content of [host.ProposalsFile].
type proposalsFile struct {
	// Count is the number in the id of the latest proposal.
	Count int               `json:"count"`
	Open  []status.Proposal `json:"open"`
	// Triaged are the titles of the defects that have been in a proposal.
	Triaged []string `json:"triaged,omitempty"`
}

func (f *proposalsFile) clearTriaged(defectTitle string) {
	f.Triaged = slices.DeleteFunc(f.Triaged, func(title string) bool { return title == defectTitle })
}

func (s *ProposalStore) read() (proposalsFile, error) {
	return store.ReadJSON[proposalsFile](s.store.Path(host.ProposalsFile))
}

// update calls modify on the file under its lock, and saves the result unless modify returns an error.
func (s *ProposalStore) update(modify func(*proposalsFile) error) error {
	lock, err := s.store.Lock("proposals")
	if err != nil {
		return err
	}
	defer lock.Release()
	file, err := s.read()
	if err != nil {
		return err
	}
	if err := modify(&file); err != nil {
		return err
	}
	return store.WriteJSON(s.store.Path(host.ProposalsFile), file)
}

// ReadProposals returns the open proposals, oldest first.
func (s *ProposalStore) ReadProposals() ([]status.Proposal, error) {
	file, err := s.read()
	return file.Open, err
}

// FindProposal returns the open proposal with this id, or the latest one if id is empty.
func (s *ProposalStore) FindProposal(id string) (status.Proposal, error) {
	proposals, err := s.ReadProposals()
	if err != nil {
		return status.Proposal{}, err
	}
	proposal, found := findProposal(proposals, id)
	if !found {
		return proposal, UsageErrorf(`there is no %s; draft one with: nightlane propose "GOAL"`, strings.TrimSpace("open proposal "+id))
	}
	return proposal, nil
}

func findProposal(proposals []status.Proposal, id string) (status.Proposal, bool) {
	for _, proposal := range slices.Backward(proposals) {
		if id == "" || strings.EqualFold(proposal.ID, id) {
			return proposal, true
		}
	}
	return status.Proposal{}, false
}

// SaveProposal stores proposal, and sets its time. It replaces the open proposal with the same id, or assigns an id
// if proposal has none. triagedDefects are the titles of the defects that the proposal covers.
func (s *ProposalStore) SaveProposal(proposal *status.Proposal, triagedDefects []string) error {
	return s.update(func(file *proposalsFile) error {
		proposal.At = time.Now().UTC()
		if proposal.ID == "" {
			file.Count++
			proposal.ID = "p" + strconv.Itoa(file.Count)
		}
		file.Open = slices.DeleteFunc(file.Open, func(open status.Proposal) bool { return open.ID == proposal.ID })
		file.Open = append(file.Open, *proposal)
		file.Triaged = append(file.Triaged, triagedDefects...)
		return nil
	})
}

// ReadTriagedDefects returns the titles of the defects that have been in a proposal.
func (s *ProposalStore) ReadTriagedDefects() ([]string, error) {
	file, err := s.read()
	return file.Triaged, err
}

// ClearTriagedDefect makes the defect with this title count as new.
func (s *ProposalStore) ClearTriagedDefect(title string) error {
	return s.update(func(file *proposalsFile) error {
		file.clearTriaged(title)
		return nil
	})
}
