package agent

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

// Size limits of the fields of an answer.
const (
	maxSummaryBytes = 300
	maxItemBytes    = 1000
	maxTextBytes    = 4 << 10
	// maxListItems equals the number of letters available to label a question's options.
	maxListItems = 26
)

// ParseResult parses o.Answer as an iteration's result, with every string sanitized and bounded.
// If the call failed, it returns o.Failure and o.Detail. Only success and summary are required:
// any other malformed field is dropped and does not fail the iteration.
func (o Outcome) ParseResult() (result ledger.Result, failure ledger.Failure, detail string) {
	if o.Failure != "" {
		return result, o.Failure, o.Detail
	}
	if !isValidJSON(o.Answer) {
		return result, ledger.FailureBadResult, "the agent returned no structured result"
	}
	answer := gjson.ParseBytes(o.Answer)
	success := answer.Get("success")
	summary := sanitizeLine(answer.Get("summary").Str, maxSummaryBytes)
	if !success.IsBool() || summary == "" {
		return result, ledger.FailureBadResult, `the agent's result must have a boolean "success" and a non-empty "summary"`
	}
	result = ledger.Result{
		Success:     success.Bool(),
		Summary:     summary,
		Changes:     parseStringList(answer.Get("key_changes_made")),
		Learnings:   parseStringList(answer.Get("key_learnings")),
		Done:        success.Bool() && answer.Get("done").Type == gjson.True,
		Next:        sanitizeText(answer.Get("next").Str, 2*maxItemBytes),
		State:       sanitizeText(answer.Get("state").Str, maxTextBytes),
		Conclusion:  strings.TrimSpace(sanitizeText(answer.Get("conclusion").Str, 2*maxTextBytes)),
		NotVerified: strings.TrimSpace(sanitizeText(answer.Get("not_verified").Str, maxTextBytes)),
		Question:    parseQuestionFields(answer.Get("question")),
	}
	if commitType := strings.ToLower(answer.Get("commit_type").Str); slices.Contains(config.CommitTypes(), commitType) {
		result.Type = commitType
	}
	if !result.Success {
		return result, ledger.FailureAgent, summary
	}
	return result, "", ""
}

// parseStringList returns the non-blank strings of value, which is an array or a single string.
func parseStringList(value gjson.Result) (items []string) {
	value.ForEach(func(_, item gjson.Result) bool {
		if line := sanitizeLine(item.Str, maxItemBytes); line != "" {
			items = append(items, line)
		}
		return len(items) < maxListItems
	})
	return items
}

// ParseQuestion parses a JSON object that has the fields of a question and an "id" field.
func ParseQuestion(object []byte) (id string, question ledger.Question) {
	return gjson.GetBytes(object, "id").Str, parseQuestionFields(gjson.ParseBytes(object))
}

func parseQuestionFields(object gjson.Result) ledger.Question {
	question := ledger.Question{Text: sanitizeLine(object.Get("text").Str, maxItemBytes)}
	if question.Text == "" {
		return question
	}
	question.Options = parseStringList(object.Get("options"))
	question.Blocking = object.Get("blocking").Type == gjson.True
	recommended := sanitizeLine(object.Get("recommended").Str, maxItemBytes)
	if index := findOptionIndex(question.Options, recommended); index >= 0 {
		question.Recommended = ledger.OptionLetter(index)
	}
	return question
}

var optionLetterPattern = text.LazyRegexp(`(?i)^(?:option )?\(?([a-z])(?:$|[).:]| [-–—(])`)

// findOptionIndex returns the index of the option that choice names by its text or its letter, or -1.
// A match by text takes precedence, unless choice is a single letter.
func findOptionIndex(options []string, choice string) int {
	textIndex := slices.IndexFunc(options, func(option string) bool { return strings.EqualFold(option, choice) })
	if textIndex >= 0 && len(choice) != 1 {
		return textIndex
	}
	if match := optionLetterPattern().FindStringSubmatch(choice); match != nil {
		if letterIndex := int(strings.ToUpper(match[1])[0] - 'A'); letterIndex < len(options) {
			return letterIndex
		}
	}
	return textIndex
}

var objectStartPattern = text.LazyRegexp(`\{\s*"`)

// extractAnswer returns the JSON object in a final message, which may surround it with text or a code fence.
// If there are several, it returns the last that has a "success" field, or else the last.
func extractAnswer(message string) (answer []byte) {
	answerHasSuccess := false
	// After a decoding error the scan restarts at the next brace. byteBudget keeps the total cost linear.
	byteBudget := 8*len(message) + 1<<20
	for byteBudget > 0 {
		match := objectStartPattern().FindStringIndex(message)
		if match == nil {
			break
		}
		message = message[match[0]:]
		var object json.RawMessage
		reader := strings.NewReader(message)
		if json.NewDecoder(reader).Decode(&object) != nil {
			byteBudget -= len(message) - reader.Len()
			message = message[1:]
			continue
		}
		if hasSuccess := gjson.GetBytes(object, "success").Exists(); hasSuccess || !answerHasSuccess {
			answer = object
			answerHasSuccess = hasSuccess
		}
		message = message[len(object):]
	}
	return answer
}
