package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"

	"parabiont"
)

func handler(home *parabiont.Home, homeID, url string) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/.well-known/agent-card.json", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, card(url))
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		// A web page cannot post without an Origin.
		if r.Method != http.MethodPost || r.Header.Get("Origin") != "" {
			http.Error(w, "expected a POST, with no Origin", http.StatusForbidden)
			return
		}
		if meant := r.Header.Get(homeHeader); meant != "" && meant != homeID {
			http.Error(w, "the home that this is meant for is not here", http.StatusMisdirectedRequest)
			return
		}
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
		if tooLarge := new(http.MaxBytesError); errors.As(err, &tooLarge) {
			http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
			return
		}
		var request call
		if err != nil || json.Unmarshal(body, &request) != nil || request.Method != "message/send" {
			http.Error(w, "expected a JSON-RPC call of message/send", http.StatusBadRequest)
			return
		}
		text, _ := json.Marshal(replyTo(home.Accept(r.Context(), request.Params.Message.Parts[0].Data)))
		answer(w, response{"2.0", request.ID, newMessage("agent", part{Kind: "text", Text: string(text)})})
	})
	return mux
}

func replyTo(decision parabiont.Decision, err error) reply {
	if err == nil {
		return reply{Accepted: true, BondID: decision.BondID, Items: int(decision.Items)}
	}
	log.Print(err)
	denial := reply{Reason: parabiont.ReasonInvalidOrDeniedCarrier}
	var refusal *parabiont.Error
	if !errors.As(err, &refusal) || refusal.Class != parabiont.ErrRefused {
		denial.Retry = true
		return denial
	}
	// Only an object that got past the check of its signature learns why it was refused.
	if refusal.StoppedAt == parabiont.ProgressPolicyVerified || refusal.StoppedAt == parabiont.ProgressContinuationApproved {
		denial.Cause = refusal.Reason
	}
	denial.Replay = refusal.Reason == parabiont.ReasonReplay
	denial.Retry = refusal.Reason == parabiont.ReasonNotYetValid
	return denial
}

func card(url string) map[string]any {
	const purpose = "Takes signed context from another agent."
	return map[string]any{
		"name": "parabiont", "description": purpose, "version": "1", "url": url, "protocolVersion": "0.3.0",
		"capabilities":      map[string]any{"extensions": []any{map[string]string{"uri": extension}}},
		"defaultInputModes": []string{"application/json"}, "defaultOutputModes": []string{"text/plain"},
		"skills": []any{map[string]any{
			"id": "context-receive", "name": "Receive context", "description": purpose, "tags": []string{"context"},
		}},
	}
}

func answer(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(value); err != nil {
		log.Print(err)
	}
}
