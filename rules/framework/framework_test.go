package framework

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestDetect(t *testing.T) {
	type files map[string]string
	for _, test := range []struct {
		want  string
		files files
	}{
		{"", files{"composer.json": "", "Gemfile": "", ".lovable": "", "web/next.config.js": "", "manage.py/x": ""}},
		{"laravel", files{"composer.json": "", "artisan": ""}},
		{"rails", files{"Gemfile": "", "config/routes.rb": ""}},
		{"lovable nextjs", files{"next.config.mjs": "", ".lovable/plan.md": ""}},
		{"nextjs typeorm",
			files{"package.json": "\ufeff{\"dependencies\": {\"next\" : \"15\",\r\n\"typeorm\": \"0.3\"}}"}},
		{"", files{
			"package.json": `{"keywords": ["next", "typeorm"], "scripts": {"next": "a"}, "dependencies": ` +
				`{"next-auth": "4"}}`,
		}},
		{"sequelize", files{"package.json": `{"devDependencies": {"sequelize-cli": "6"}}`}},
		{"sequelize", files{".sequelizerc": ""}},
		{"django python", files{"manage.py": "from django.core import management"}},
		{"django python", files{"requirements.txt": "\ufeffDjango>=5\r\n"}},
		{"django python", files{"pyproject.toml": `dependencies = ["requests", "django[argon2]~=5.0"]`}},
		{"python", files{"manage.py": "import flask", "requirements.txt": "# django\ndjango-like==1\n"}},
	} {
		project := fstest.MapFS{}
		for name, text := range test.files {
			project[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := strings.Join(Detect(project), " "); got != test.want {
			t.Errorf("%q: got %q, want %q", test.files, got, test.want)
		}
	}
}
