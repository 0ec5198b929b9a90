package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/nightlane/nightlane/runner/config"
)

const (
	webhookTimeout     = 10 * time.Second
	maxWebhookAttempts = 3
	commandTimeout     = 30 * time.Second
	// dedupRetention is how long a delivered event suppresses other events with the same ID.
	dedupRetention = 48 * time.Hour
)

// Deliver reads one event from standard input and delivers it, unless an event with the same ID was already delivered.
func Deliver() error {
	var event Event
	if err := json.NewDecoder(os.Stdin).Decode(&event); err != nil {
		return fmt.Errorf("decode the notification event: %w", err)
	}
	cfg, err := config.Load("")
	if err != nil {
		return err
	}
	return deliverOnce(cfg.Notify, event)
}

func deliverOnce(destinations config.Notify, event Event) error {
	// If the claim fails, the event is still delivered: a duplicate is better than a lost notification.
	isDuplicate, claimErr := claimEventID(event.ID)
	if isDuplicate {
		return nil
	}
	body, err := json.Marshal(event)
	if err != nil {
		return err
	}
	commandErr := make(chan error, 1)
	go func() { commandErr <- runCommand(destinations.Command, event, body) }()
	webhookErr := postWebhook(destinations.Webhook, body)
	return errors.Join(claimErr, webhookErr, <-commandErr)
}

// claimEventID atomically creates the marker directory for id, and reports whether the marker already existed.
func claimEventID(id string) (isDuplicate bool, err error) {
	dir := config.StateDir("notified")
	removeExpiredMarkers(dir)
	if err = os.MkdirAll(dir, 0o700); err == nil {
		err = os.Mkdir(filepath.Join(dir, filepath.Base(id)), 0o700)
		if err == nil || errors.Is(err, fs.ErrExist) {
			return err != nil, nil
		}
	}
	return false, fmt.Errorf("record notification %s: %w; notifications may repeat until %s is a writable directory", id, err, dir)
}

func removeExpiredMarkers(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > dedupRetention {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// postWebhook posts body to url, and retries with exponential backoff. It does nothing if url is empty.
func postWebhook(url string, body []byte) error {
	if url == "" {
		return nil
	}
	client := &http.Client{
		Timeout:       webhookTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	for attempt := 1; ; attempt++ {
		isRetryable, err := postOnce(client, url, body)
		if !isRetryable || attempt == maxWebhookAttempts {
			return err
		}
		time.Sleep(time.Second << (attempt - 1))
	}
}

func postOnce(client *http.Client, url string, body []byte) (isRetryable bool, err error) {
	response, err := client.Post(url, "application/json", bytes.NewReader(body))
	if err != nil {
		// The client's error contains the URL, which is a secret.
		return true, errors.New("notify.webhook could not be reached")
	}
	defer response.Body.Close()
	status := response.StatusCode
	if status < http.StatusMultipleChoices {
		return false, nil
	}
	isRetryable = status >= http.StatusInternalServerError || status == http.StatusTooManyRequests
	return isRetryable, fmt.Errorf("notify.webhook returned HTTP status %d", status)
}

// runCommand runs the shell command with body on its standard input and the fields of event in its environment.
// No part of event is on the command line, where the shell would interpret it. It does nothing if command is empty.
func runCommand(command string, event Event, body []byte) error {
	if command == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.Stdin = bytes.NewBufferString(string(body) + "\n")
	cmd.WaitDelay = time.Second
	cmd.Env = append(os.Environ(),
		"NIGHTLANE_EVENT="+string(event.Kind),
		"NIGHTLANE_REPOSITORY="+event.Repository,
		"NIGHTLANE_LANE="+event.Lane,
		"NIGHTLANE_TEXT="+event.Message,
	)
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("notify.command: %w", err)
	}
	return nil
}
