// Package framework recognises what a project is built with, from the files at
// its root.
package framework

import (
	"bytes"
	"io/fs"
	"slices"

	"github.com/tidwall/gjson"

	"viberevert/rules/bom"
)

// The names that Detect returns, and that a config's `frameworks` lists.
const (
	Laravel   = "laravel"
	Rails     = "rails"
	NextJS    = "nextjs"
	Python    = "python"
	Lovable   = "lovable"
	Django    = "django"
	Sequelize = "sequelize"
	TypeORM   = "typeorm"
)

// maxManifestSize is far above any manifest that people write.
const maxManifestSize = 4 << 20

// Detect names the frameworks of the project at the root of fsys, sorted.
func Detect(fsys fs.FS) []string {
	p := project{fsys}
	dependencies := gjson.GetManyBytes(p.read("package.json"), "dependencies", "devDependencies")
	depends := func(name string) bool {
		return slices.ContainsFunc(dependencies, func(list gjson.Result) bool {
			return list.Get(gjson.Escape(name)).Exists()
		})
	}
	names := []string{}
	for name, found := range map[string]bool{
		Laravel: p.hasFile("composer.json") && p.hasFile("artisan"),
		Rails:   p.hasFile("Gemfile") && p.hasFile("config/routes.rb"),
		NextJS: p.hasFile("next.config.js", "next.config.ts", "next.config.mjs", "next.config.cjs",
			"next.config.mts") || depends("next"),
		Python:  p.hasFile("pyproject.toml", "manage.py", "requirements.txt"),
		Lovable: p.hasFolder(".lovable"),
		Django:  p.usesDjango(),
		Sequelize: p.hasFile(".sequelizerc") || depends("sequelize") || depends("sequelize-cli") ||
			depends("@sequelize/core"),
		TypeORM: p.hasFile("ormconfig.json", "ormconfig.js", "ormconfig.ts") || depends("typeorm"),
	} {
		if found {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

type project struct{ fs.FS }

func (p project) hasFile(anyOf ...string) bool {
	return slices.ContainsFunc(anyOf, func(name string) bool {
		info, err := fs.Stat(p.FS, name)
		return err == nil && !info.IsDir()
	})
}

func (p project) hasFolder(name string) bool {
	info, err := fs.Stat(p.FS, name)
	return err == nil && info.IsDir()
}

// read returns nothing for a file that cannot be read: it is no evidence.
func (p project) read(name string) []byte {
	info, err := fs.Stat(p.FS, name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxManifestSize {
		return nil
	}
	data, _ := fs.ReadFile(p.FS, name)
	return bom.Trim(data)
}

// usesDjango looks inside manage.py, since Flask projects have one too, and for
// a requirement named django.
func (p project) usesDjango() bool {
	if bytes.Contains(p.read("manage.py"), []byte("django")) {
		return true
	}
	for _, name := range []string{"requirements.txt", "pyproject.toml", "Pipfile"} {
		for line := range bytes.Lines(bytes.ToLower(p.read(name))) {
			line, _, _ = bytes.Cut(line, []byte("#"))
			if requiresDjango(line) {
				return true
			}
		}
	}
	return false
}

// requiresDjango finds the name at the start of a line or of a quoted string.
func requiresDjango(line []byte) bool {
	for part := range bytes.FieldsFuncSeq(line, func(r rune) bool { return r == '"' || r == '\'' }) {
		if rest, found := bytes.CutPrefix(bytes.TrimSpace(part), []byte("django")); found {
			if rest = bytes.TrimSpace(rest); len(rest) == 0 || bytes.ContainsAny(rest[:1], "=<>~![;@(") {
				return true
			}
		}
	}
	return false
}
