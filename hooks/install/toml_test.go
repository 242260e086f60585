package install

import (
	"strings"
	"testing"

	"viberevert/hooks/jsonc"
)

func TestTableComesAndGoesWithoutTrace(t *testing.T) {
	server := jsonPiece(tableMerge, "config.toml", jsonc.Path{"mcp_servers", "viberevert"}, "command = \"ours\"\n")
	const later = "\n# theirs\n[projects.\"/a\"]\ntrust_level = \"trusted\"\n"
	for _, text := range []string{
		"", "\n", "a = 1", "a = 1\r\n", "\ufeff" + "a = 1\n", "# only a comment",
		"[mcp_servers.other]\ncommand = \"x\"\nargs = [\n  \"y\",\n]\n",
		"[mcp_servers.viberevert2]\ncommand = \"x\"\n",
	} {
		edited, done, err := server.render(text)
		must(t, err)
		if done.fingerprint() == "" {
			t.Errorf("%q: no table in %q", text, edited)
		}
		if left, err := (tomlTable{}).remove(edited, done); err != nil || left != text {
			t.Errorf("%q came back as %q, %v", text, left, err)
		}
		left, err := tomlTable{}.remove(edited+later, done)
		keptTheirs := strings.HasPrefix(left, text) && strings.HasSuffix(left, later)
		if err != nil || !keptTheirs || strings.Contains(left, "ours") {
			t.Errorf("%q with a later table came back as %q, %v", text, left, err)
		}
	}
}

func TestTableIsNotAddedToAnInlineOne(t *testing.T) {
	server := jsonPiece(tableMerge, "config.toml", jsonc.Path{"mcp_servers", "viberevert"}, "command = \"ours\"\n")
	if edited, _, err := server.render("mcp_servers = { other = { command = \"x\" } }\n"); err == nil {
		t.Errorf("wrote %q, which is no TOML", edited)
	}
}
