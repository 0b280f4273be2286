package parabiont_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var notNeeded = map[string]string{
	"abi":                   "cgo compiles against the header, and the loader checks the SONAME",
	"capsule_bond_id":       "in parabiont_capsule_fields",
	"capsule_issuer":        "in parabiont_capsule_fields",
	"capsule_key":           "in parabiont_capsule_fields",
	"capsule_audience":      "in parabiont_capsule_fields",
	"capsule_purpose":       "in parabiont_capsule_fields",
	"capsule_policy_digest": "in parabiont_capsule_fields",
	"capsule_issued_at":     "in parabiont_capsule_fields",
	"capsule_expires_at":    "in parabiont_capsule_fields",
	"capsule_item":          "in parabiont_capsule_fields",
	"decision_bond_id":      "in parabiont_decision_json",
	"decision_ref":          "in parabiont_decision_json",
	"error_reason":          "in parabiont_error_json",
	"error_stopped_at":      "in parabiont_error_json",
	"error_message":         "in parabiont_error_json",
}

// source joins the files under root that have the suffix, less Go's tests.
func source(root, suffix string) string {
	var all strings.Builder
	check(filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, suffix) && !strings.HasSuffix(path, "_test.go") {
			all.Write(must(os.ReadFile(path)))
		}
		return err
	}))
	return all.String()
}

func matches(pattern, text string) map[string]bool {
	found := map[string]bool{}
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found[match[1]] = true
	}
	return found
}

func TestEveryFunctionOfTheHeaderIsBoundOrNotNeeded(t *testing.T) {
	declared := matches(`(?m)^\w.*\bparabiont_(\w+)\(`, source("../../include", ".h"))
	bound := matches(`\bC\.parabiont_(\w+)\(`, source(".", ".go"))
	for name := range declared {
		if _, listed := notNeeded[name]; bound[name] == listed {
			t.Errorf("parabiont_%s: bound is %v, and listed as not needed is %v", name, bound[name], listed)
		}
	}
	for name := range notNeeded {
		if !declared[name] {
			t.Errorf("parabiont_%s is not in the header", name)
		}
	}
}

func TestConstantsAreTheWordsOfTheLibrary(t *testing.T) {
	rust, here := source("../../src", ".rs"), source(".", ".go")
	types := matches(`(?m)^type ([A-Z]\w+) string$`, here)
	if !types["Reason"] {
		t.Fatal("the types of the constants were not found")
	}
	for name := range types {
		enum := `(?s)\n    pub enum ` + name + ` \{.*?\n    \}`
		if name == "Reason" {
			enum = `(?s)\nreasons! \{.*?\n\}`
		}
		ours, theirs := matches(` `+name+` += "(.+?)"`, here), matches(` = "(.+?)",`, regexp.MustCompile(enum).FindString(rust))
		for word := range theirs {
			if !ours[word] {
				t.Errorf("add a constant for the %s %q to reasons.go or words.go", name, word)
			}
		}
		for word := range ours {
			if !theirs[word] {
				t.Errorf("the library has no %s %q", name, word)
			}
		}
	}
}
