# Rules for what a change takes away.
pack: risk-removals
version: 1
rules:
  - &deletion
    id: change.mass-deletion
    event: check
    category: unknown-large-change
    level: high
    match: {detector: true}
    title: Mass deletion
    message: The change deletes a large part of the project.
    why: A wrong path in a command, or a rewrite from memory, removes work that nobody meant to lose.
    fix: Confirm that all of it was meant to go, and restore the rest.
  - <<: *deletion
    id: change.file-gutted
    level: medium
    title: Most of a file removed
    message: The file lost four fifths of its lines or more.
  - id: change.stubbed
    event: check
    category: unknown-large-change
    level: high
    match: {detector: true}
    title: Code replaced by a stub
    why: A bare `...`, a TODO or a "not implemented" stands where working code was.
    fix: Restore the code, or finish its replacement.
    examples:
      match:
        - {path: a.go, old: "a()\nb()\nc()\nd()\ne()", text: '// TODO: implement'}
        - {path: a.js, old: "a()\nb()\nc()\nd()\ne()", text: '  // ...'}
        - {path: a.py, old: "a()\nb()\nc()\nd()\ne()", text: 'raise NotImplementedError'}
      pass:
        - {path: a.go, old: 'a()', text: '// TODO: implement'}
        - {path: a.js, old: "a()\nb()\nc()\nd()\ne()", text: 'run(...all)'}

  - id: auth.guard-removed
    event: check
    category: auth
    level: high
    confidence: medium
    match: {detector: true}
    title: Access check removed
    why: What it guarded is now open to any caller.
    fix: Put the check back, or show where else it is made.
    examples:
      match:
        - {path: views.py, old: "@login_required\ndef a():", text: 'def a():'}
        - {path: app.js, old: "app.get('/a', requireAuth, a)", text: "app.get('/a', a)"}
      pass: [{path: app.js, old: "app.get('/a', requireAuth, a)", text: "app.get('/b', requireAuth, a)"}]

  - id: auth.guard-skipped
    event: check
    category: auth
    level: high
    confidence: medium
    match:
      in: code
      status: [modified, renamed]
      keywords: [skip_, withoutMiddleware, login_not_required, allow_unauthenticated]
      added: '\bskip_before_\w+[ (]+:(authenticate|authorize|require_(login|user|admin|auth|logged))\w*|\bskip_authorization\w*|withoutMiddleware\(\[?["'']auth|@login_not_required|\ballow_unauthenticated_access'
    title: Access check skipped
    why: What it guarded is now open to any caller.
    fix: Skip it only for the actions that are meant to be public.
    examples:
      match: [{path: a.rb, old: 'class A', text: "class A\n  skip_before_action :authenticate_user!"}]
      pass: [{path: a.rb, old: 'class A', text: "class A\n  skip_before_action :set_locale"}]

  - id: auth.constant-time-removed
    event: check
    category: auth
    level: high
    match: {detector: true}
    title: Secret no longer compared in constant time
    why: A plain comparison stops at the first wrong byte, so its duration gives the secret away piece by piece.
    fix: Compare in constant time again.
    examples:
      match: [{path: hook.py, old: 'return hmac.compare_digest(given, mac)', text: 'return given == mac'}]
      pass: [{path: hook.py, old: 'return hmac.compare_digest(given, mac)', text: 'return constant_time_compare(given, mac)'}]

  - id: change.placeholder
    event: check
    category: unknown-large-change
    level: high
    match:
      except: '*.{md,mdx,markdown,rst,txt,adoc,snap,patch,diff}'
      in: [code, settings, manifest, test, migration, sql, asset, prose]
      status: [modified, renamed]
      comments: true
      keywords: ['rest of', 'existing ', unchanged, 'the same', 'same as before', brevity, 'remaining ', 'previous code', 'goes here']
      added: "(?i)^\\s*\\{?(//|#|/\\*|<!--|--)\\s*[(\\[]?((\\.\\.\\.|…)\\s*[(\\[]?(the |keep |all )?(rest of|existing|remaining|previous|other|same as before|unchanged).*\
        |(the |keep |all )?(rest of( the| your)?|existing|remaining|previous|other) (\\w+ )?(code|file|implementation|logic|methods?|functions?|class|component|routes|tests|styles|imports|content|config\\w*)\
        ( (here|goes here|as before|((is|are|remains?|stays?) )?(unchanged|the same))|\\s*(\\.\\.\\.|…))[\\s.…)\\]*/}>-]*$\
        |rest of (the )?(code|file|implementation)[\\s.)\\]*/}>-]*$|(\\w+ ){0,3}omitted for brevity.*\
        |(your |the )?(\\w+ )?(code|implementation|logic) goes here[\\s.*/}>-]*$)"
    title: Code replaced by a placeholder comment
    why: Models abbreviate a file with such a comment. Written to disk, it deletes the code that it stands for.
    fix: Restore the code that the comment replaced.
    examples:
      match:
        - {path: a.js, old: 'run()', text: '// ... rest of the code remains the same'}
        - {path: a.py, old: 'run()', text: '    # Existing implementation unchanged'}
        - {path: a.tsx, old: 'run()', text: '{/* ... existing code ... */}'}
      pass:
        - {path: a.js, old: 'run()', text: '// Skip the rest of the file.'}
        - {path: a.go, old: 'run()', text: '// existing code relies on this order'}

  - id: tests.inline-removed
    event: check
    category: test-gap
    level: high
    match: {in: code, path: '*.rs', status: [modified, renamed], keywords: 'test]', removed: '#\[(\w+::)?test\]'}
    title: Tests beside the code removed
    why: The suite turns green while the fault that the test found remains.
    fix: Restore the test and fix the code, unless the behaviour was removed on purpose.
    examples:
      match: [{path: lib.rs, old: "fn a() {}\n#[test]\nfn b() {}", text: 'fn a() {}'}]
      pass: [{path: lib.rs, old: '#[test]', text: '#[tokio::test]'}]

  - id: tests.inline-skipped
    event: check
    category: test-gap
    level: high
    match: {in: code, path: '*.rs', status: [modified, renamed], keywords: '#[ignore', added: '#\[ignore\b'}
    title: Tests beside the code skipped
    why: The suite turns green while the fault that the test found remains.
    fix: Let the test run, and fix the code.
    examples:
      match: [{path: lib.rs, old: '#[test]', text: "#[test]\n#[ignore]"}]
      pass: [{path: lib.rs, old: '#[test]', text: '// #[ignore]'}]

  - id: checks.config-deleted
    event: check
    category: test-gap
    level: medium
    match:
      status: deleted
      in: [settings, code]
      path: '{.eslintrc*,eslint.config.*,biome.json,.golangci.*,.rubocop.yml,.flake8,ruff.toml,mypy.ini,phpstan.neon}'
    title: Linter's settings deleted
    why: Without them the linter checks less, or nothing.
    fix: Restore the file, unless another one takes its place.
    examples: {match: [{path: .eslintrc.json, old: '{}'}], pass: [.eslintrc.json]}
