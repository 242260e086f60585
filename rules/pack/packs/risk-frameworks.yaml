# The sensitive paths of frameworks, for projects that use one.
pack: risk-frameworks
version: 1
rules:
  - &auth
    id: path-classifier.laravel.middleware
    event: check
    category: auth
    level: high
    match: {framework: laravel, path: '**/app/Http/Middleware'}
    title: Laravel middleware changed
    why: This code decides which requests get through, and ordinary use does not show a mistake.
    fix: Review who gains access, and test that a request without the right is refused.
    examples: {match: [app/Http/Middleware/Admin.php], pass: [app/Http/Kernel.php]}
  - <<: *auth
    id: path-classifier.laravel.auth-controllers
    match: {framework: laravel, path: '**/app/Http/Controllers', words: [auth, oauth, authentication, authenticate, authenticated, authorization, authorize]}
    title: Laravel auth controller changed
    examples: {match: [app/Http/Controllers/Auth/Login.php, app/Http/Controllers/OAuthController.php], pass: [app/Http/Controllers/AuthorController.php]}
  - <<: *auth
    id: path-classifier.next.middleware
    match: {framework: nextjs, path: '**/middleware.{ts,js}'}
    title: Next.js middleware changed
    examples: {match: [src/middleware.ts], pass: [src/middleware.test.ts]}
  - <<: *auth
    id: path-classifier.rails.controllers
    level: medium
    match: {framework: rails, path: '**/app/controllers'}
    title: Rails controller changed
    examples: {match: [app/controllers/posts_controller.rb], pass: [app/models/post.rb]}

  - &payments
    id: path-classifier.laravel.webhook-controllers
    event: check
    category: payments
    level: critical
    match: {framework: laravel, path: '**/app/Http/Controllers/**/*Webhook*'}
    title: Laravel webhook controller changed
    why: This code moves money or trusts a provider's calls, and no rollback takes a charge back.
    fix: Review signature checks, amounts and retries, and test against the provider's sandbox.
    examples: {match: [app/Http/Controllers/StripeWebhookController.php], pass: [app/Models/Webhook.php]}
  - <<: *payments
    id: path-classifier.laravel.billing-controllers
    level: high
    match: {framework: laravel, path: '**/app/Http/Controllers/**/*Billing*'}
    title: Laravel billing controller changed
    examples: {match: [app/Http/Controllers/Billing/Plan.php], pass: [app/Models/Billing.php]}
  - <<: *payments
    id: path-classifier.next.payment-route-dirs
    match: {framework: nextjs, path: '**/app/api/**/{billing,checkout,subscription,payment,webhook,stripe}{,s}/**/route.{ts,js,tsx,jsx}'}
    title: Next.js payment route changed
    examples: {match: [app/api/stripe/route.ts, 'src/app/api/v1/webhooks/[id]/route.js'], pass: [app/api/users/route.ts, app/checkout/page.tsx]}
  - <<: *payments
    id: path-classifier.next.payment-api-files
    match:
      framework: nextjs
      in: code
      path: '**/{app,pages}/api/**/*{[bB]illing,[cC]heckout,[sS]ubscription,[pP]ayment,[wW]ebhook,[sS]tripe}*.{ts,js}'
    title: Next.js payment API changed
    examples: {match: [pages/api/create-checkout.ts], pass: [pages/api/checkout.test.ts, lib/checkout.ts]}

  - &database
    id: path-classifier.laravel.migrations
    event: check
    category: database
    level: high
    match: {framework: laravel, path: '**/database/migrations'}
    title: Database migration changed
    why: A migration changes live data, which no rollback of files brings back.
    fix: Try it on a copy of real data, and never edit one that has already run.
    examples: {match: [database/migrations/2024_01_01_users.php], pass: [database/seeders/Users.php]}
  - <<: *database
    id: path-classifier.rails.migrations
    match: {framework: rails, path: '**/db/migrate'}
    examples: {match: [db/migrate/20240101_users.rb], pass: [db/seeds.rb]}
  - <<: *database
    id: path-classifier.django.migrations
    match: {framework: django, path: '**/migrations/*.py', except: '**/__init__.py'}
    examples: {match: [shop/migrations/0002_price.py], pass: [shop/migrations/__init__.py]}
  - <<: *database
    id: path-classifier.sequelize.migrations
    match: {framework: sequelize, path: '**/migrations/*.{js,ts,cjs,mjs}'}
    examples: {match: [migrations/2024-users.js], pass: [migrations/README.md]}
  - <<: *database
    id: path-classifier.typeorm.migrations
    match: {framework: typeorm, path: '**/{migrations,src/migration}/*.{js,ts}'}
    examples: {match: [src/migration/17-Users.ts], pass: [src/entity/User.ts]}

  - &config
    id: path-classifier.laravel.config
    event: check
    category: infra
    level: medium
    match: {framework: laravel, path: '**/config/*', except: '**/{vendor,node_modules}/*'}
    title: Laravel configuration changed
    why: These settings apply to every request, in every environment.
    fix: Confirm that the new values suit production.
    examples: {match: [config/app.php], pass: [vendor/a/config/app.php]}
  - <<: *config
    id: path-classifier.next.config
    level: high
    match: {framework: nextjs, path: 'next.config.*'}
    title: Next.js configuration changed
    examples: {match: [next.config.mjs], pass: [next-env.d.ts]}

  - &env
    id: path-classifier.laravel.env
    event: check
    category: secrets
    level: high
    match: {framework: laravel, path: '.env*', except: &templates ['*.{example,template,sample}', '*.{example,template,sample}.*']}
    title: Environment file changed
    why: Environment files hold credentials, and decide which systems the program talks to.
    fix: Keep the file out of git, and commit a template without values.
    examples: {match: [.env.production], pass: [.env.example]}
  - <<: *env
    id: path-classifier.next.env
    match: {framework: nextjs, path: '.env*', except: *templates}
    examples: {match: [.env.local], pass: [.env.local.template]}

  - &gap
    id: test-gap.laravel.middleware
    event: check
    category: test-gap
    level: medium
    confidence: medium
    match: {framework: laravel, with: path-classifier.laravel.middleware, without: &laravel '**/tests/{Feature,Unit}'}
    title: Sensitive code changed without a test
    why: Nothing shows that this code still refuses what it must refuse.
    fix: Add or update a test for the changed behaviour.
    examples: {match: [app/Http/Middleware/A.php], pass: [{path: app/Http/Middleware/A.php, also: tests/Unit/ATest.php}]}
  - <<: *gap
    id: test-gap.laravel.auth-controllers
    match: {framework: laravel, with: path-classifier.laravel.auth-controllers, without: *laravel}
    examples: {match: [app/Http/Controllers/Auth/A.php], pass: [app/Http/Controllers/A.php]}
  - <<: *gap
    id: test-gap.laravel.billing-controllers
    match: {framework: laravel, with: path-classifier.laravel.billing-controllers, without: *laravel}
    examples: {match: [app/Http/Controllers/Billing/A.php], pass: [app/Http/Controllers/A.php]}
  - <<: *gap
    id: test-gap.laravel.webhook-controllers
    match: {framework: laravel, with: path-classifier.laravel.webhook-controllers, without: *laravel}
    examples: {match: [app/Http/Controllers/Webhook/A.php], pass: [app/Http/Controllers/A.php]}
  - <<: *gap
    id: test-gap.next.middleware
    match: {framework: nextjs, with: path-classifier.next.middleware, without: &next '*.{test,spec}.*'}
    examples: {match: [middleware.ts], pass: [{path: middleware.ts, also: middleware.test.ts}]}
  - <<: *gap
    id: test-gap.next.payment-route-dirs
    match: {framework: nextjs, with: path-classifier.next.payment-route-dirs, without: *next}
    examples: {match: [app/api/stripe/route.ts], pass: [app/api/route.ts]}
  - <<: *gap
    id: test-gap.next.payment-api-files
    match: {framework: nextjs, with: path-classifier.next.payment-api-files, without: *next}
    examples: {match: [pages/api/stripe.ts], pass: [pages/api/user.ts]}
  - <<: *gap
    id: test-gap.rails.migrations
    match: {framework: rails, with: path-classifier.rails.migrations, without: &rails '**/{spec,test}/*'}
    examples: {match: [db/migrate/1_a.rb], pass: [{path: db/migrate/1_a.rb, also: spec/models/a_spec.rb}]}
  - <<: *gap
    id: test-gap.rails.controllers
    match: {framework: rails, with: path-classifier.rails.controllers, without: *rails}
    examples: {match: [app/controllers/a.rb], pass: [app/models/a.rb]}
