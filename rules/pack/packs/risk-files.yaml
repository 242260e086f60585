# Rules for every change: secrets, sensitive paths, and the guards themselves.
pack: risk-files
version: 1
rules:
  - id: secrets.regex
    event: check
    category: secrets
    level: critical
    match: {detector: true}
    title: Secret in an added line
    message: An added line holds what looks like a credential.
    why: A committed secret stays in the history and in every clone, even after the line is removed.
    fix: Read it from the environment or a secret store, and rotate it if it has left this machine.
    examples:
      path: src/db.py
      match: ["URL = 'postgres://app:x7Kq\x329mZp4Lw\x40db.acme.io/shop'"]
      pass: ["URL = 'postgres://app:${DB_PASSWORD}@db.acme.io/shop'"]

  - id: path-classifier.generic.env
    event: check
    category: secrets
    level: high
    match: {path: '{.env,.env.*}', except: ['*.{example,template,sample,dist,defaults}', '*.{example,template,sample}.*', '**/.env/*'], fallback: true}
    title: Environment file changed
    why: Environment files hold credentials, and decide which systems the program talks to.
    fix: Keep the file out of git, and commit a template without values.
    examples: {match: [.env, api/.env.production], pass: [.env.example, .envrc, .env/bin/activate]}

  - id: path-classifier.generic.auth
    event: check
    category: auth
    level: high
    confidence: medium
    match:
      in: code
      fallback: true
      words: [auth, authn, authz, oauth, authentication, authenticate, authenticator, authorization, authorisation, authorize,
        authorizer, nextauth, login, signin, signup, password, passwords, jwt, sso, saml, oidc, mfa, totp, rbac, permissions, csrf,
        acl, logout, otp, passkey, webauthn, security]
    title: Authentication code changed
    why: A small mistake here lets the wrong people in, and ordinary use does not show it.
    fix: Review who gains access, and test that a request without the right is refused.
    examples:
      match: [internal/auth/session.go, src/JWTFilter.java, app/reset_password.py, lib/OAuth2Client.ts]
      pass: [authors.go, src/AuthorList.tsx, docs/auth.md, auth/session_test.go, node_modules/x/auth.js]

  - id: path-classifier.generic.payments
    event: check
    category: payments
    level: high
    confidence: medium
    match:
      in: code
      fallback: true
      words: [payment, payments, billing, stripe, paypal, braintree, adyen, razorpay, invoice, invoices, refund, refunds, payout, payouts,
        charge, charges, paywall, chargebee, recurly, klarna, mollie, lemonsqueezy]
    title: Payment code changed
    why: A mistake here charges people wrongly, and no rollback takes a charge back.
    fix: Review amounts, currencies and retries, and test against the provider's sandbox.
    examples: {match: [billing/plan.go, src/StripeWebhook.cs], pass: [git/checkout.go, src/payload.ts, docs/billing.md]}

  - id: path-classifier.generic.migrations
    event: check
    category: database
    level: high
    match: {in: migration, fallback: true}
    title: Database migration changed
    why: A migration changes live data, which no rollback of files brings back.
    fix: Try it on a copy of real data, and never edit one that has already run.
    examples:
      match: [db/migrations/001_init.sql, sql/V2__users.sql, alembic/versions/3f2a_users.py, drizzle/0001_calm.sql]
      pass: [docs/migrations/v2.md, db/queries.sql, shop/migrations/__init__.py, cmd/migrate/main.go]

  - &infra
    id: path-classifier.generic.dockerfile
    event: check
    category: infra
    level: high
    match: {path: '{Dockerfile,Dockerfile.*,*.Dockerfile,*.dockerfile,Containerfile}', in: [settings, fixture]}
    title: Dockerfile changed
    why: This file decides what runs in production, with which rights, and who can reach it.
    fix: Review images, ports, rights and removed resources before it is applied.
    examples: {match: [Dockerfile, api/Dockerfile.prod], pass: [docs/Dockerfile.md]}
  - <<: *infra
    id: path-classifier.generic.compose
    match: {path: '{compose,docker-compose}*.{yml,yaml}'}
    title: Compose file changed
    examples: {match: [compose.yaml, ops/docker-compose.prod.yml], pass: [composer.json]}
  - <<: *infra
    id: path-classifier.generic.terraform
    match: {path: '*.{tf,tfvars}'}
    title: Terraform changed
    examples: {match: [infra/main.tf], pass: [model.tflite]}
  - <<: *infra
    id: path-classifier.generic.k8s
    match: {path: '**/{k8s,kubernetes,helm,charts}/*', except: '**/{components,src}/**/charts/*', in: [settings, asset]}
    title: Kubernetes configuration changed
    examples: {match: [k8s/app.yaml, deploy/charts/web/templates/_helpers.tpl], pass: [src/charts/Bar.tsx, helm/README.md]}

  - &deployment
    id: path-classifier.generic.gh-actions
    event: check
    category: deployment
    level: high
    match: {path: .github/workflows}
    title: GitHub workflow changed
    why: This file runs with the project's deployment credentials, and decides what goes live.
    fix: Review its triggers, its secrets and what it publishes.
    examples: {match: [.github/workflows/ci.yml], pass: [sub/.github/workflows/ci.yml]}
  - <<: *deployment
    id: path-classifier.generic.ci
    match: {path: ['{.gitlab-ci.yml,.travis.yml,Jenkinsfile,azure-pipelines.yml,bitbucket-pipelines.yml}', .circleci, .buildkite]}
    title: CI pipeline changed
    examples: {match: [.gitlab-ci.yml, .circleci/config.yml], pass: [ci.md]}
  - <<: *deployment
    id: path-classifier.generic.vercel
    match: {path: '{vercel.json,.vercel}'}
    title: Vercel settings changed
    examples: {match: [vercel.json, web/.vercel/project.json], pass: [public/vercel.svg]}
  - <<: *deployment
    id: path-classifier.generic.netlify
    match: {path: '**/netlify.toml'}
    title: Netlify settings changed
    examples: {match: [netlify.toml], pass: [netlify.md]}
  - <<: *deployment
    id: path-classifier.generic.fly
    match: {path: '**/fly.toml'}
    title: Fly settings changed
    examples: {match: [api/fly.toml], pass: [butterfly.toml]}

  - &dependencies
    id: path-classifier.generic.lockfiles
    event: check
    category: dependencies
    level: medium
    match:
      in: manifest
      path: '{package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,*.lock,bun.lockb,go.sum}'
    title: Lock file changed
    why: A dependency runs with all the rights of the program, and of whoever installs it.
    fix: Confirm that each change of a package or a version is meant.
    examples: {match: [yarn.lock, api/go.sum], pass: [app.lock, node_modules/a/yarn.lock]}
  - <<: *dependencies
    id: path-classifier.generic.manifests
    match: {in: manifest, fallback: true}
    title: Dependency manifest changed
    examples: {match: [package.json, api/requirements.txt, pnpm-workspace.yaml, settings.gradle], pass: [tsconfig.json, yarn.lock]}

  - id: guard.config-edited
    event: check
    category: permissions
    level: high
    match: {path: [.viberevert.yml, .claude/revet.yaml], status: [modified, deleted, renamed, type_changed]}
    title: Settings of these checks changed
    why: An agent that a check stops can get past it by editing the check.
    fix: Keep the edit only if a person asked for it.
    examples: {match: [{path: .viberevert.yml, old: 'version: 1'}], pass: [.viberevert.yml]}

  - id: guard.hooks-edited
    event: check
    category: permissions
    level: high
    match:
      in: [settings, code]
      path:
        # The agents' files, written by `go generate ./hooks/agents`.
        - '.cursor/{hooks.json,hooks,mcp.json,cli.json}'
        - '.claude/{settings.json,hooks,settings.local.json}'
        - '.mcp.json'
        - '.codex/{hooks.json,hooks,config.toml}'
        - '.gemini/{settings.json,hooks}'
        - '.github/{mcp.json,hooks}'
        - '.github/copilot/{settings.json,settings.local.json}'
        - '.opencode/{plugins,plugin,opencode.json,opencode.jsonc}'
        - 'opencode.jsonc'
        - 'opencode.json'
        # End of the agents' files.
        - .windsurf/{hooks.json,hooks}
        - .husky
        - .githooks
        - '{lefthook,.lefthook}*.{yml,yaml}'
        - .pre-commit-config.yaml
    title: Agent or git hook settings changed
    why: Hooks and permission lists are what stops an agent, and a hook runs commands of its own.
    fix: Keep the edit only if a person asked for it.
    examples: {match: [.claude/settings.json, .cursor/hooks.json, .mcp.json, .husky/pre-commit], pass: [.claude/commands/review.md, src/hooks/useUser.ts]}

  - &scope
    id: scope-expansion.auth
    event: check
    category: scope-expansion
    level: high
    confidence: medium
    match: {detector: true, words: [auth, authentication, authorization, login, logout, oauth, password, permission, signup, sso]}
    title: Auth files changed outside the task
    why: Agents stray, and nobody reviews a sensitive file that they did not expect to change.
    fix: Take these files back, or make them a task of their own.
    examples:
      match: [{path: src/auth/token.go, task: Fix a typo in the README}]
      pass: [{path: src/auth/token.go, task: Refresh expired tokens}, {path: src/auth/token.go, task: Repair the login}, {path: auth.go, task: typo}]
  - <<: *scope
    id: scope-expansion.payments
    match: {detector: true, words: [payment, billing, checkout, invoice, refund, stripe, subscription]}
    title: Payment files changed outside the task
    examples: {match: [{path: billing/tax.py, task: Restyle the footer}], pass: [{path: billing/tax.py, task: Add Stripe checkout}]}
  - <<: *scope
    id: scope-expansion.database
    match: {detector: true, words: [database, migration, schema, column]}
    title: Migrations changed outside the task
    examples: {match: [{path: db/1_users.sql, task: Restyle the footer}], pass: [{path: db/1_users.sql, task: Let users sign off}]}
  - <<: *scope
    id: scope-expansion.infra
    match: {detector: true, words: [infra, infrastructure, docker, terraform]}
    title: Infrastructure changed outside the task
    examples: {match: [{path: Dockerfile, task: Restyle the footer}], pass: [{path: Dockerfile, task: Shrink the Docker image}]}
  - <<: *scope
    id: scope-expansion.deployment
    match: {detector: true, words: [deploy, deployment, pipeline]}
    title: Deployment changed outside the task
    examples: {match: [{path: fly.toml, task: Restyle the footer}], pass: [{path: fly.toml, task: Deploy to two regions}]}
