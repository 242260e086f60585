# Rules for manifests, workflows and other settings.
pack: risk-settings
version: 1
rules:
  - id: dependencies.new-dependencies
    event: check
    category: dependencies
    level: low
    match: {detector: true}
    title: New dependencies
    why: Models invent package names, and attackers register them.
    fix: Confirm that each package is the one that was meant, and that it is needed.
    examples:
      match:
        - {path: package.json, text: '{"dependencies": {"left-pad": "1"}}'}
        - {path: go.mod, text: "require (\n\texample.com/a v1.0.0\n)"}
        - {path: Cargo.toml, text: "[dependencies]\nserde = \"1\""}
        - {path: pyproject.toml, text: "[project]\ndependencies = [\n  \"httpx>=1\",\n]"}
        - {path: requirements-dev.txt, text: pytest}
        - {path: Gemfile, text: "gem 'pg'"}
        - {path: pom.xml, text: '<dependency><groupId>a</groupId><artifactId>b</artifactId>'}
        - {path: build.gradle.kts, text: 'implementation("a:b:1")'}
        - {path: App.csproj, text: '<PackageReference Include="Dapper" />'}
      pass:
        - {path: package.json, old: '{"dependencies": {"a": "1"}}', text: '{"dependencies": {"a": "2"}, "scripts": {"b": "c"}}'}
        - {path: Cargo.toml, text: "[package]\nname = \"a\""}
        - {path: requirements.txt, old: Flask==1, text: "# web\nflask==2"}

  - id: dependencies.lockfile-without-manifest
    event: check
    category: dependencies
    level: medium
    match: {detector: true}
    title: Lock file changed without its manifest
    why: Versions or download addresses changed that nobody asked for, in a file that nobody reads.
    fix: Take the lock file back, unless an update was the aim.
    examples:
      match: [yarn.lock, {path: api/Cargo.lock, also: Cargo.toml}]
      pass: [{path: yarn.lock, also: package.json}, {path: pnpm-lock.yaml, also: apps/web/package.json}, vendor/a/composer.lock]

  - id: dependencies.install-script
    event: check
    category: dependencies
    level: medium
    match:
      in: manifest
      keywords: [install, prepare, -cmd, -dump, cmdclass, 'build =', .extensions]
      added: '"((pre|post)?install|prepare|(pre|post)-((install|update)-cmd|autoload-dump))"\s*:\s*(\[|"([^~^\d]|\d+[a-wyz])[^"]*"?)|\bcmdclass\s*=|^build = "|\.extensions\s*(=|<<)'
    title: Script that runs on install
    why: It runs on the machine of everyone who installs the project, unasked.
    fix: Read what it runs, and make it a step that people start themselves if it can be.
    examples:
      path: package.json
      match: ['"postinstall": "node setup.js"', {path: composer.json, text: '"post-install-cmd": ['}, {path: setup.py, text: 'cmdclass={"install": Hook},'}]
      pass: ['"install": "^0.13.0"', '"setup": "npm install"']

  - id: dependencies.untrusted-source
    event: check
    category: dependencies
    level: medium
    match:
      in: [manifest, settings]
      path: '{package.json,requirements*.txt,pyproject.toml,Cargo.toml,Gemfile,.npmrc,pip.conf}'
      keywords: [git+, 'github:', 'git =', 'git:', index-url, registry]
      added: '[\s"]git\+\w+://|^git\+|"github:|[{,] *(git =|git:|github:)|\bindex-url\b|^(@\S+:)?registry\s*='
      unless: '"(url|repository)"'
    title: Packages come from another source
    why: Code from a branch or another registry can change without a new version.
    fix: Use a published release, or pin a commit of a source that you trust.
    examples: {path: package.json, match: ['"a": "github:someone/a"'], pass: ['"url": "git+https://example.com/a.git"']}

  - &workflow
    id: workflow.privileged-trigger
    event: check
    category: deployment
    level: high
    match: {path: .github/workflows, keywords: [pull_request_target, workflow_run], added: '(^\s*(- )?|on["'']?:.*)\b(pull_request_target|workflow_run)["'']?\s*([:,\]]|$)'}
    title: Workflow runs with secrets for outside pull requests
    why: Anyone who opens a pull request can start it, and it holds the repository's secrets.
    fix: Use the pull_request trigger, or never run the pull request's code in this workflow.
    examples:
      path: .github/workflows/a.yml
      match: ['on: [push, pull_request_target]', "on:\n  pull_request_target:"]
      pass: ['on: pull_request', 'run: echo ${{ github.event.workflow_run.id }}']
  - <<: *workflow
    id: workflow.untrusted-checkout
    level: critical
    match:
      path: .github/workflows
      keywords: [.head, pull_request_target, pr checkout, refs/pull/]
      content: '^[^#\n]*\bpull_request_target\b[\s\S]*(^\s*ref:.*(github\.(event\.pull_request\.head|head_ref)|refs/pull/)|\bgh pr checkout)'
      added: '\bref:.*(github\.(event\.pull_request\.head|head_ref)|refs/pull/)|\bgh pr checkout|\bpull_request_target\b'
    title: Privileged workflow checks out a pull request's code
    examples:
      path: .github/workflows/a.yml
      match: ["on: pull_request_target\nref: ${{ github.event.pull_request.head.sha }}"]
      pass: ["on: pull_request\nref: ${{ github.event.pull_request.head.sha }}"]
  - <<: *workflow
    id: workflow.write-permissions
    match:
      path: .github/workflows
      keywords: [write, inherit, toJSON(secrets]
      lines: 8
      added: '\bpermissions:\s*["'']?write-all|\bsecrets:\s*inherit|toJSON\(secrets\)|^ {0,2}(contents|actions|packages|id-token):\s*write|^permissions:(.*|(\s*\n {3,}\S.*)*\s*\n {3,})\b(contents|actions|packages|id-token):\s*write'
    title: Workflow has broad permissions
    why: Every step, and every action that it uses, can then change the repository or its releases.
    fix: Grant read access at the top, and one write permission to the one job that needs it.
    examples:
      path: .github/workflows/a.yml
      match: ['permissions: write-all', "permissions:\n  contents: write"]
      pass: ["permissions:\n  contents: read"]
  - <<: *workflow
    id: workflow.script-injection
    match:
      path: .github/{workflows,actions}
      keywords: [github.event, github.head_ref]
      added: '\$\{\{\s*github\.(head_ref|event\.[\w.\[\]*]*\.(title|body|message|head\.(ref|label)|head_branch|page_name|author\.(name|email)))\s*\}\}'
      unless: '^\s*(- )?(?!run:|script:)[\w-]+:\s'
    title: Outside text is pasted into a script
    why: Whoever writes that title, comment or branch name can make it a command.
    fix: Pass it in an environment variable, and quote the variable.
    examples:
      path: .github/workflows/a.yml
      match: ['- run: echo "${{ github.event.issue.title }}"']
      pass: ['TITLE: ${{ github.event.issue.title }}']

  - id: infra.privileged
    event: check
    category: infra
    level: high
    match:
      in: settings
      keywords: [privilege, network_mode, SYS_ADMIN, hostNetwork, hostPID, docker.sock, cluster-admin, AdministratorAccess, '"*"', "'*'"]
      added: '\b(privileged|allowPrivilegeEscalation|hostNetwork|hostPID)["'']?\s*[:=]\s*true|--privileged\b|network_mode:\s*["'']?host\b|\bSYS_ADMIN\b|/docker\.sock:|name:\s*cluster-admin|policy/AdministratorAccess|\b(Action|actions|verbs)["'']?\s*[:=][\s\[]*["'']\*["'']'
    title: Workload has unlimited rights
    why: A flaw in it then gives away the host or the whole account.
    fix: Grant only the capabilities or actions that it needs.
    examples: {path: pod.yaml, match: ['privileged: true', '"Action": "*"'], pass: ['privileged: false', '"Action": "s3:GetObject"']}

  - id: infra.database-port-published
    event: check
    category: infra
    level: medium
    match:
      path: '{compose,docker-compose}*.{yml,yaml}'
      keywords: [':5432', ':3306', ':6379', ':27017', ':9200', ':1433', ':2375']
      added: '[\s"''\[](0\.0\.0\.0:)?\d+:(5432|3306|6379|27017|9200|1433|2375)\b'
    title: Database port published on every interface
    why: Docker opens it past the host's firewall, to all who can reach the machine.
    fix: Put 127.0.0.1 before the port, or do not publish it.
    examples: {path: compose.yml, match: ['- "5432:5432"'], pass: ['- "127.0.0.1:5432:5432"', 'url: redis://cache:6379']}

  - id: checks.failure-ignored
    event: check
    category: test-gap
    level: high
    match:
      path: &pipelines [.github/workflows, .circleci, .husky, '{.gitlab-ci.yml,.travis.yml,azure-pipelines.yml,bitbucket-pipelines.yml,Jenkinsfile}',
        '{Makefile,justfile,package.json,composer.json,tox.ini,lefthook.yml,.pre-commit-config.yaml}']
      status: [modified, renamed]
      keywords: [continue-on-error, continueOnError, allow_failure, 'if:', '|| ', passWithNoTests, skipTests, exit-zero, '"test"', '"lint"']
      added: "\\b(continue-on-error|continueOnError|allow_failure):\\s*true|\\bif:\\s*(\\$\\{\\{\\s*)?false\\b|--passWithNoTests|-DskipTests|--exit-zero\
        |(test|lint|vet|tsc|mypy|jest|rspec|phpunit|clippy|ruff)\\b[^|\\n]*\\|\\| (true|exit 0|:|echo)|\"(test|lint)\":\\s*\"(true|exit 0|echo [^&|]*)\""
    title: Failing check no longer fails the build
    why: The build turns green while the fault that the check found remains.
    fix: Fix the fault, and let the check fail the build again.
    examples:
      match:
        - {path: .github/workflows/ci.yml, old: 'run: npm test', text: 'run: npm test || true'}
        - {path: package.json, old: '"test": "jest"', text: '"test": "exit 0"'}
      pass: [{path: Makefile, old: 'clean:', text: 'rm a.o || true'}]

  - id: checks.removed
    event: check
    category: test-gap
    level: high
    match:
      path: *pipelines
      keywords: [test, lint, vet, tsc, mypy, jest, rspec, phpunit, clippy, ruff, flake8, rubocop, audit, check, codeql, verify, tox, phpstan, cypress, biome]
      removed: '\b((npm|pnpm|yarn|bun|deno|go|cargo|make|just|dotnet|mvnw?|gradlew?|mix|artisan|rails|rake|composer|swift|flutter|turbo|biome|playwright|manage\.py)( run| clean| -\S+)* (test|lint|vet|clippy|check|type-?check|audit|verify)|unittest|tox|phpstan|pylint|cypress run|pytest|eslint|golangci-lint|tsc|mypy|jest|vitest|rspec|phpunit|ruff|flake8|rubocop|codeql-action/analyze|viberevert check)\b'
      unless: '^\s*(- )?name:|\binstall\b|":\s*"([~^]?\d|catalog:|workspace:|latest")'
    title: Test or lint step removed
    why: The build turns green because it no longer looks.
    fix: Put the step back, and fix what it reports.
    examples:
      match: [{path: .github/workflows/ci.yml, old: "- run: go build\n- run: go test ./...", text: "- run: go build\n# - run: go test ./..."}]
      pass: [{path: .github/workflows/ci.yml, old: '- run: npm test', text: '- run: pnpm test --coverage'}]

  - id: checks.loosened
    event: check
    category: test-gap
    level: medium
    match:
      path: '{tsconfig*.json,mypy.ini,pyproject.toml,setup.cfg,.eslintrc*,eslint.config.*,.golangci.*,pytest.ini,jest.config.*}'
      status: modified
      keywords: [strict, noImplicitAny, ignore_errors, '"off"', "'off'", fail_under, --ignore, --deselect, testPathIgnore]
      added: '(?i)\b(strict\w*|noImplicitAny)"?\s*[:=]\s*false|ignore_errors\s*=\s*true|["''][^"'']+["'']:\s*["'']off["'']|fail_under\s*=\s*0\b|--(ignore|deselect)[= ]\S*test|testPathIgnorePatterns.*\.(test|spec)\b'
    title: Linter, type checker or test runner loosened
    why: The errors are still there, and new ones will not show either.
    fix: Restore the setting, and fix what it reports.
    examples:
      match: [{path: tsconfig.json, old: '"strict": true', text: '"strict": false'}]
      pass: [{path: tsconfig.json, old: '"strict": false', text: '"strict": true'}]

  - id: guard.config-weakened
    event: check
    category: permissions
    level: high
    match:
      path: [.viberevert.yml, .claude/revet.yaml]
      status: added
      keywords: ['false', 'off']
      added: '\b(secrets|dependencies|migrations|auth|payments|infra|tests):\s*false|\S+:\s*["'']?off\b'
    title: New settings switch checks off
    why: An agent that a check stops can get past it by writing a config.
    fix: Keep the setting only if a person asked for it.
    examples: {path: .viberevert.yml, match: ['checks: {secrets: false}'], pass: ['checks: {secrets: true, scope_expansion: false}']}
