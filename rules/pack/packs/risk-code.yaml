# Rules for what is added to code, scripts and settings.
pack: risk-code
version: 1
rules:
  - id: verification.tls-off
    event: check
    category: network
    level: high
    match:
      in: [code, settings, manifest]
      keywords: [verify, unauthorized, cert_none, check_hostname, unverified_context, danger_accept, DangerousAccept, ValidationCallback,
        ALLOW_ALL_HOSTNAME, TrustAllStrategy, InsecureTrustManager, HostnameVerifier, strict-ssl, strictssl, validate_certs, 'ssl=False',
        checkServer, badCertificate, SkipCertificate, AllowsArbitraryLoads, sslmode]
      added: "(?i)(\\b(insecure[_-]?)?skip[_-]?(tls[_-]?|ssl[_-]?)?verify|insecure[_-]?skip[_-]?tls[_-]?verify|git_ssl_no_verify)[\"']?\\s*[:=]\\s*[\"']?(true|1)\\b\
        |(reject_?unauthorized|check_hostname|strict-?ssl|validate_certs|(ssl|tls)[_.]?verify\\w*|verify_?(ssl|tls|peer\\w*|certs?)|pythonhttpsverify)[\"'\\]]*\\s*(=>|[:=, ])[ \\t]*[\"']?(false|0L?|no|off)\\b\
        |(^|\\s)verify=False|[(,]\\s*verify ?= ?False|\\.verify = False|[\"']verify[\"']\\s*=>\\s*false|(connector|get|post)\\(.*\\bssl=False\
        |(verify_mode|cert_reqs|verify)\\s*(=>?|:)\\s*[\\w.:\"']*(cert|verify)_none|\\._create_unverified_context|danger_accept_invalid_\\w+\\(true\
        |DangerousAcceptAny|(Certificate\\w*Callback|HostnameVerifier).*([=-]>|return)\\s*true|[.(]\\s*(new )?(NoopHostnameVerifier|ALLOW_ALL_HOSTNAME|TrustAllStrategy|InsecureTrustManager)\
        |\\b(ssl|tls)\\b.*\\bverify:\\s*false|set_verify\\(.*verify_none|withoutVerifying\\(|--insecure-skip-tls-verify(\\s|$)|-SkipCertificateCheck\
        |checkServerIdentity:.*=>\\s*(undefined|null|\\{\\s*\\})|checkServerTrusted\\([^)]*\\)[\\w ]*\\{\\s*\\}|NSAllowsArbitraryLoads</key>\\s*<true\
        |(@|://|host=)([\\w-]+\\.)+[a-z]+[:/? ].*sslmode=disable"
      unless: '\bdef |jwt\.decode|docker\.internal'
      lines: 1
    title: Certificate verification switched off
    why: Anyone on the network path can then read and change the traffic, credentials included.
    fix: Trust the right certificate authority instead.
    examples:
      path: src/client.py
      match: ['requests.get(url, verify = False)', "get(\n\tverify=False,\n)", '&tls.Config{InsecureSkipVerify: true}', '{ rejectUnauthorized: false }',
        "process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0'", 'http.verify_mode = OpenSSL::SSL::VERIFY_NONE',
        'curl_setopt($c, CURLOPT_SSL_VERIFYPEER, false);', '.danger_accept_invalid_certs(true)', 'git config http.sslVerify false',
        'postgres://app@db.acme.io/shop?sslmode=disable',
        '.setSSLHostnameVerifier(NoopHostnameVerifier.INSTANCE)', 'h.ServerCertificateCustomValidationCallback = (a, b, c, d) => true;']
      pass: ['# never pass verify=False', 'InsecureSkipVerify: opts.Insecure', 'if ctx.verify_mode == ssl.CERT_NONE:', 'def load(path, verify=False):']

  - id: verification.database-tls-off
    event: check
    category: network
    level: medium
    match:
      in: [code, settings, manifest]
      keywords: [sslmode, ssl-mode, ssl_mode, 'ssl mode', useSSL, TrustServerCertificate, 'tls=']
      added: '(?i)ssl[-_ ]?mode["'']?\s*(=>|[:=])\s*["'']?disabled?\b|useSSL=false|TrustServerCertificate\s*=\s*(true|yes)|[?&]tls=(false|skip-verify)'
      unless: 'localhost|127\.0\.0\.1|\[::1\]|(@|://|host=)([\w-]+\.)+[a-z]+[:/? ].*sslmode=disable'
    title: Database connection is not protected
    why: Anyone on the network path can then read the password and all the data.
    fix: Require TLS and verify the server, unless the database is on the same machine.
    examples:
      path: src/db.go
      match: ['"host=%s sslmode=disable"', 'SSLMode: "disable"', '"postgres://db/shop?sslmode=disable"']
      pass: ['"postgres://localhost/shop?sslmode=disable"', '"host=%s sslmode=verify-full"']

  - id: injection.sql-unbound
    event: check
    category: injection
    level: high
    match: {detector: true}
    title: SQL parameter became part of the statement's text
    why: Whoever supplies that value can then rewrite the statement, and read or change any row.
    fix: Pass the value as a bound parameter again.
    examples:
      match:
        - {path: a.py, old: 'db.run("SELECT a FROM b WHERE id = ?", [id])', text: 'db.run(f"SELECT a FROM b WHERE id = {id}")'}
      pass:
        - {path: a.py, old: 'db.run("SELECT a FROM b WHERE id = ?", [id])', text: 'db.run(f"SELECT a FROM {table} WHERE id = ?", [id])'}

  - id: dependencies.build-script
    event: check
    category: dependencies
    level: medium
    match: {in: code, path: '**/build.rs', except: '**/src/**', status: [added, modified, renamed]}
    title: Script that runs on each build
    why: Cargo runs it on the machine of everyone who builds the crate or opens it in an editor, unasked.
    fix: Read what it runs, fetches and writes.
    examples: {match: [build.rs, crates/api/build.rs], pass: [src/commands/build.rs, rebuild.rs]}

  - id: verification.download-unchecked
    event: check
    category: network
    level: medium
    match:
      in: [code, settings, manifest]
      keywords: ['curl ', 'wget ']
      added: '\bcurl( [^|;&\n]*)? (-[a-zA-Z]*k[a-zA-Z]*|--insecure)\s|\bwget [^|;&\n]*--no-check-certificate|\b(curl|wget) [^|;&\n]*\|\s*(sudo )?(ba|z)?sh\b'
    title: Download is trusted unchecked
    why: Whoever controls the server or the network then decides what runs here.
    fix: Keep certificate checks on, and verify a checksum before running what was fetched.
    examples:
      path: Dockerfile
      match: ['RUN curl -sk $URL', 'RUN curl -fsSL $URL | sh']
      pass: ['RUN curl -fsSL $URL | sha256sum', 'RUN curl $URL | sort -k 2']

  - id: verification.jwt-off
    event: check
    category: auth
    level: high
    match:
      in: [code, settings]
      keywords: [verify_, verify=, jwt.decode, algorithm, 'alg''', 'alg"', 'alg:', ignoreExpiration, ParseUnverified, UnsafeAllowNone, SkipClaims,
        ValidateLifetime, ValidateIssuerSigningKey, RequireSignedTokens, parseClaimsJwt, insecure_disable,
        ValidateAudience, SigningMethodNone, get_unverified_claims]
      lines: 4
      added: "(?i)verify_(signature|exp|expiration|aud)[\"']?\\s*(=>|[:=])\\s*false|jwt\\.decode[( ](.*|[^()]*)(verify=|, nil, )false|\\balg(orithms?)?[\"']?\\s*[:=]\\s*(\\[[^\\]\\n]*)?[\"']none[\"']\
        |ignoreExpiration\\s*:\\s*true|\\.(ParseUnverified|parseClaimsJwt|insecure_disable_signature_validation)\\(|\\.UnsafeAllowNone|SkipClaimsValidation\\s*[:=]\\s*true\
        |(ValidateLifetime|ValidateIssuerSigningKey|RequireSignedTokens|ValidateAudience)\\s*=\\s*false\
        |\\(jwt\\.SigningMethodNone|\\bAlgorithm\\.none\\(|\\.get_unverified_claims\\("
    title: Token verification switched off
    why: A token whose signature or lifetime is not checked lets anyone claim to be anyone.
    fix: Verify the signature with a fixed list of algorithms, and check the expiry.
    examples:
      path: src/token.py
      match: ['jwt.decode(t, options={"verify_signature": False})', "algorithms: ['HS256', 'none']", 'parser.ParseUnverified(t, c)']
      pass: ['jwt.decode(t, key, algorithms=["HS256"])']

  - id: verification.csrf-off
    event: check
    category: auth
    level: high
    match:
      in: [code, settings]
      keywords: [csrf, verify_authenticity_token, forgery, checkOrigin]
      added: "(?i)@csrf[_.]exempt|\\bcsrf_exempt\\(|skip_before_\\w+[ (]+:verify_authenticity_token|skip_forgery_protection|\\.csrf\\((\\)\\s*\\.|.*(\\.|::))disable\
        |(csrf\\w*|allow_forgery_protection|checkOrigin)[\"'\\]]*\\s*[:=]\\s*false|withoutMiddleware\\(.*csrf|\\[IgnoreAntiforgeryToken|\\.DisableAntiforgery\\(\
        |\\bcsrf\\s*\\{\\s*(it\\.)?disable|\\(csrf_exempt[,)]|\\bcsrf\\.exempt\\(|validateCsrfTokens\\(\\s*except|\\.ignoring\\w*Matchers\\("
      unless: '\bdef |(?i)csrf_?(cookie|use|exempt\s*=)'
      lines: 1
    title: CSRF protection switched off
    why: Any other site can then act in the name of a user who is signed in.
    fix: Send the CSRF token from the client, or authenticate the endpoint without cookies.
    examples:
      path: src/views.py
      match: ['@csrf_exempt', "http.csrf()\n  .disable()", 'http.csrf(AbstractHttpConfigurer::disable)', "app.config['WTF_CSRF_ENABLED'] = False"]
      pass: ['@csrf_protect', 'from django.views.decorators.csrf import csrf_exempt']

  - id: auth.logic
    event: check
    category: auth
    level: medium
    confidence: medium
    match: &calls
      in: code
      fallback: true
      keywords: [jwt., jwts., .authenticate, SecurityFilterChain, verifyIdToken, signInWith, jwtVerify, bcrypt, argon2, passport., password_, _password, login_required, PreAuthorize, '[Authorize', AllowAnonymous, permitAll, AllowAny]
      added: "(?i)\\b(jwts?\\.(sign|verify|encode|decode|parse\\w*|new\\w*|builder)|(bcrypt|argon2)(\\.|::)(hash|compare|check|verify|generate)\\w*|passport\\.(use|authenticate)\
        |password_(hash|verify)|check_password\\w*|\\.permitAll)\\(|@(login_required|PreAuthorize)|\\[(Authorize|AllowAnonymous)\\b|permission_classes.*AllowAny\
        |\\.(authenticate|verifyIdToken|signInWith\\w+)\\(|\\bjwtVerify\\(|\\bSecurityFilterChain \\w+\\("
    title: Authentication logic changed
    why: A small mistake here lets the wrong people in, and ordinary use does not show it.
    fix: Review who gains access, and test that a request without the right is refused.
    examples: {path: src/server.js, match: ['jwt.sign(user, key)', 'await bcrypt.compare(a, b)'], pass: ['// see jwt.sign()', 'const author = 1']}

  - id: payments.logic
    event: check
    category: payments
    level: medium
    confidence: medium
    match:
      <<: *calls
      keywords: [stripe, paymentintent, braintree, paypal., razorpay., charge., charges., refund., refunds., .charge(]
      added: '(?i)\b(stripe|braintree|paypal|razorpay)(\.|::|\\|->)[\w.:\\>-]*(charge|payment|refund|checkout|subscription|transfer|payout|webhook|transaction|order)[\w.:\\>-]*\(|\b(paymentintent|charge|refund)s?\.(new|create)\w*\(|\bnew PaymentIntent\w*|\.charge\('
    title: Call to a payment provider changed
    why: A mistake here charges people wrongly, and no rollback takes a charge back.
    fix: Review amounts, currencies and retries, and test against the provider's sandbox.
    examples: {path: src/shop.rb, match: ['Stripe::Charge.create(amount: 1)', 'stripe.refunds.create({})'], pass: ['table.stripe(rows)']}

  - id: network.cors-open
    event: check
    category: network
    level: medium
    match:
      in: [code, settings]
      keywords: origin
      added: '(?i)allow(ed)?[-_]?origins?["'']?\s*(=>|[:=,( ])\s*(\[(\]string\{)?)?["'']\*["'']|(allow_?all_?origins|origin_allow_all)\s*[:=]\s*true|\.AllowAnyOrigin\(|\borigin:\s*["'']\*["'']'
    title: Every origin is allowed
    why: Any site can then read this service's answers from a visitor's browser.
    fix: List the origins that need access.
    examples: {path: src/app.js, match: ["res.set('Access-Control-Allow-Origin', '*')", 'allow_origins=["*"]'], pass: ['cors({ origin: site })']}

  - id: infra.open-to-world
    event: check
    category: infra
    level: high
    match:
      in: [code, settings]
      keywords: [0.0.0.0/0, '::/0', anyIpv, source_address_prefix, start_ip_address]
      lines: 10
      # A match starts at the heading above the address, so that outgoing traffic can be excused.
      added: "(?i)((egress|outbound)([^}]|\\S\\})*?)?(\\b((ipv6_)?cidr_?blocks|cidr(_?ip(v[46])?)?|(loadBalancer)?source[_-]?(ranges?|addresses)|\\w*access_cidrs)[\"']?\\s*[:= ][^\\]}]*?\
        |\\b(ingress|inbound|authorized_?networks)\\b[^}]*?)(0\\.0\\.0\\.0|::)/0([^{}]*?\"egress\")?\
        |(IngressRule|allowFrom)\\([\\w.\\s]*anyIpv[46]|source_address_prefix\\s*=\\s*\"(\\*|Internet)\"\
        |start_ip_address\\s*=\\s*\"0\\.0\\.0\\.0\"\\s+end_ip_address\\s*=\\s*\"255"
      unless: '(?i)(egress|outbound)(?![\s\S]*(ingress|inbound))'
    title: Open to the whole internet
    why: A port that anyone can reach is probed within minutes.
    fix: Limit the source to the addresses or groups that need it.
    examples:
      path: main.tf
      match:
        - "egress {\n  cidr_blocks = [\"0.0.0.0/0\"]\n}\ningress {\n  cidr_blocks = [\n    \"0.0.0.0/0\",\n  ]\n}"
        - "SecurityGroupEgress: []\nSecurityGroupIngress:\n  - CidrIp: 0.0.0.0/0"
        - 'source_ranges = ["0.0.0.0/0"]'
      pass:
        - "ingress {\n  cidr_blocks = [var.office]\n}\negress {\n  description = \"${var.name}\"\n  cidr_blocks = [\"0.0.0.0/0\"]\n}"
        - "cidr_blocks = [\"0.0.0.0/0\"]\ntype = \"egress\""
        - 'destination_cidr_block = "0.0.0.0/0"'

  - id: infra.public-resource
    event: check
    category: infra
    level: high
    match:
      in: [code, settings]
      keywords: [public-read, publicread, publicly, block_public, blockpublic, restrict_public, restrictpublic, allUsers, allAuthenticatedUsers, 'Principal', 'allow read', 'allow write', '".write"',
        identifiers, container_access_type, ignore_public]
      added: "(?i)(acl|AccessControl)[\"']?\\s*[:= ]\\s*[\"']?public-?read|(publicly_?accessible|publicReadAccess)[\"']?\\s*[:=]\\s*[\"']?true\
        |(block_?public_?(acls|policy)|ignore_public_acls|restrict_?public_?buckets)[\"']?\\s*[:=]\\s*false|members?[\"']?\\s*[:=][\\s\\[]*[\"']all(Authenticated)?Users\
        |\\bPrincipal[\"']?\\s*[:=]\\s*(\\{\\s*\"?AWS\"?\\s*[:=]\\s*)?[\"']\\*[\"']|allow (read, )?write(: if true)?;|\"\\.write\":\\s*\"?true\
        |identifiers\\s*=\\s*\\[\"\\*\"\\]|container_access_type\\s*=\\s*\"(blob|container)\""
    title: Storage or database made public
    why: Anyone who learns its name can read it, and perhaps write to it.
    fix: Keep it private, and hand out signed links or narrow roles.
    examples:
      path: main.tf
      match: ['acl = "public-read"', 'publicly_accessible = true', '"Principal": "*"', 'allow read, write: if true;']
      pass: ['acl = "private"', 'block_public_acls = true']

  - id: checks.silenced
    event: check
    category: test-gap
    level: medium
    match:
      in: code
      comments: true
      keywords: [ts-nocheck, eslint-disable, 'noqa', ignore-errors, 'disable=all', ignoreBuildErrors, ignoreDuringBuilds, 'allow(warnings']
      added: '^\s*(//\s*@ts-nocheck|/\*\s*eslint-disable\s*\*/|#\s*(flake8|ruff):\s*noqa\s*$|#\s*mypy:\s*ignore-errors|#\s*pylint:\s*disable=all|#!\[allow\(warnings)|\bignore(BuildErrors|DuringBuilds):\s*true'
      status: [modified, renamed]
    title: Linter or type checker silenced for a whole file
    why: The errors are still there, and new ones will not show either.
    fix: Fix what it reports, or silence one line and say why.
    examples:
      match: [{path: a.ts, old: 'run()', text: '// @ts-nocheck'}]
      pass: [{path: a.ts, old: 'run()', text: '// eslint-disable-next-line no-console'}]
