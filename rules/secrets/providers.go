package secrets

import (
	"bytes"
	"encoding/base64"
	"strings"
)

// Rules that gitleaks has under the same ids.
const (
	privateKeyID = "private-key"
	awsKeyID     = "aws-access-token"
)

// wordStart matches at the start of a word, and also after an escape such as \n.
const wordStart = `(?:\b|_|\\[nrt])`

// providerRules know keys by their shape. They cover what VibeRevert finds,
// whatever its entropy, and the keys that gitleaks lacks or knows at only one
// of their lengths.
func providerRules() []*rule {
	return []*rule{
		shape("stripe-access-token", "Stripe live key", "sk_live_ rk_live_", `[sr]k_live_[A-Za-z0-9]{16,}`),
		shape("stripe-webhook-secret", "Webhook signing secret", "whsec_", `whsec_[A-Za-z0-9+/]{32,}=*`),
		shape("github-pat", "GitHub personal access token", "ghp_", `ghp_[A-Za-z0-9]{36,}`),
		shape("github-fine-grained-pat", "GitHub fine-grained token", "github_pat_", `github_pat_\w{50,}`),
		shape("slack-token", "Slack token", "xoxa- xoxb- xoxp- xoxr- xoxs-", `xox[abprs]-\d[A-Za-z0-9-]{10,}`),
		shape("anthropic-api-key", "Anthropic key", "sk-ant-", `sk-ant-[a-z]{3,5}\d\d-[\w-]{32,}`),
		shape("openai-api-key", "OpenAI key", "sk-proj- sk-svcacct- sk-admin-", `sk-(?:proj|svcacct|admin)-[\w-]{40,}`),
		shape("openrouter-api-key", "OpenRouter key", "sk-or-", `sk-or-v1-[a-f0-9]{64}`),
		shape("model-api-key", "Key of OpenAI, DeepSeek or a compatible service", "sk-",
			`sk-(?:[A-Za-z0-9]{48}|[a-f0-9]{32})\b`),
		shape("langfuse-secret-key", "Langfuse secret key", "sk-lf-", `sk-lf-[a-f0-9-]{36}`),
		shape("groq-api-key", "Groq key", "gsk_", `gsk_[A-Za-z0-9]{48,}`),
		shape("xai-api-key", "xAI key", "xai-", `xai-[A-Za-z0-9]{70,}`),
		shape("cerebras-api-key", "Cerebras key", "csk-", `csk-[a-z0-9]{48}\b`),
		shape("nvidia-api-key", "NVIDIA key", "nvapi-", `nvapi-[\w-]{60,}`),
		shape("replicate-api-token", "Replicate token", "r8_", `r8_[A-Za-z0-9]{37}\b`),
		shape("huggingface-access-token", "Hugging Face token", "hf_", `hf_[A-Za-z0-9]{34}\b`),
		shape("elevenlabs-api-key", "ElevenLabs key", "sk_", `sk_[a-f0-9]{48}\b`),
		shape("pinecone-api-key", "Pinecone key", "pcsk_", `pcsk_\w{50,}`),
		shape("langsmith-api-key", "LangSmith key", "lsv2_", `lsv2_(?:pt|sk)_[a-f0-9]{32}_[a-f0-9]{10}`),
		shape("tavily-api-key", "Tavily key", "tvly-", `tvly-(?:dev-|prod-)?[A-Za-z0-9]{32,}`),
		shape("firecrawl-api-key", "Firecrawl key", "fc-", `fc-[a-f0-9]{32}\b`),
		shape("supabase-secret-key", "Supabase secret key", "sb_secret_", `sb_secret_[\w-]{27,}`),
		shape("supabase-access-token", "Supabase access token", "sbp_", `sbp_(?:oauth_|v0_)?[a-f0-9]{40}`),
		shape("neon-api-key", "Neon key", "napi_", `napi_[a-z0-9]{60,}`),
		shape("vercel-token", "Vercel token", "vcp_ vci_ vca_ vcr_ vck_", `vc[piark]_[A-Za-z0-9]{50,}`),
		shape("vercel-blob-token", "Vercel Blob token", "vercel_blob_rw_",
			`vercel_blob_rw_[A-Za-z0-9]{16}_[A-Za-z0-9]{30}`),
		shape("netlify-token", "Netlify token", "nfp_", `nfp_[A-Za-z0-9]{36}\b`),
		shape("render-api-key", "Render key", "rnd_", `rnd_[A-Za-z0-9]{28}\b`),
		shape("resend-api-key", "Resend key", "re_", `re_[A-Za-z0-9]{8}_[A-Za-z0-9]{24}\b`),
		shape("posthog-personal-key", "PostHog personal key", "phx_", `phx_[A-Za-z0-9]{40,}`),
		shape("google-oauth-secret", "Google OAuth client secret", "gocspx-", `GOCSPX-[\w-]{28}`),
		shape("google-oauth-token", "Google OAuth access token", "ya29.", `ya29\.[\w.-]{60,}`),
		shape("docker-hub-token", "Docker Hub token", "dckr_", `dckr_[po]at_[\w-]{27,}`),
		shape("tailscale-key", "Tailscale key", "tskey-", `tskey-[a-z]+-[A-Za-z0-9]{10,}-[A-Za-z0-9]{20,}`),
		shape("figma-token", "Figma token", "figd_", `figd_[\w-]{40,}`),
		shape("circleci-token", "CircleCI token", "ccipat_", `CCIPAT_[A-Za-z0-9]{22}_[a-f0-9]{40}`),
		shape("doppler-token", "Doppler token", "dp.st. dp.sa. dp.ct.",
			`dp\.(?:st|sa|ct)\.(?:[\w-]+\.)?[A-Za-z0-9]{40,}`),
		shape("atlassian-api-token", "Atlassian token", "atatt3", `ATATT3[\w=-]{100,}`),
		shape("discord-webhook", "Discord webhook address", "/api/webhooks/",
			`discord(?:app)?\.com/api/webhooks/\d{17,20}/[\w-]{60,}`),
		shape("google-api-key", "Google API key", "aq.ab", `AQ\.Ab[\w-]{45,}`),
		shape("together-api-key", "Together AI key", "tgp_v1_", `tgp_v1_[\w-]{40,}`),
		shape("fireworks-api-key", "Fireworks key", "fw_", `fw_[A-Za-z0-9]{22,24}\b`),
		shape("jina-api-key", "Jina key", "jina_", `jina_[a-f0-9]{32}[\w-]{28}`),
		shape("e2b-api-key", "E2B key", "e2b_", `e2b_[a-f0-9]{40}\b`),
		shape("apify-token", "Apify token", "apify_api_", `apify_api_[A-Za-z0-9]{36}`),
		shape("paddle-api-key", "Paddle live key", "pdl_live_", `pdl_live_apikey_\w{50,}`),
		shape("polar-token", "Polar token", "polar_oat_ polar_pat_", `polar_[op]at_[A-Za-z0-9]{40,}`),
		shape("trigger-secret-key", "Trigger.dev key", "tr_prod_", `tr_prod_[A-Za-z0-9]{20,}`),
		{
			id: "aws-temporary-key", description: "Temporary AWS access key id", keywords: []string{"asia"},
			window: inToken(tokenReach), pattern: lazy(wordStart + `(ASIA[A-Z2-7]{16})\b`), judge: judgeAWSKeyID,
		},
		{
			id: awsKeyID, description: "AWS access key id", keywords: []string{"akia"}, window: inToken(tokenReach),
			pattern: lazy(wordStart + `(AKIA[A-Z0-9]{16})\b`), judge: judgeAWSKeyID,
		},
		{
			id: "telegram-bot-api-token", description: "Telegram bot token", keywords: []string{":aa"},
			window: nearby(16, 36), pattern: lazy(`(?:\b|bot)(\d{8,10}:AA[\w-]{33})`), judge: judgeShape,
		},
		{
			id: privateKeyID, description: "Private key", keywords: []string{"private key"}, window: inKeyBlock,
			judge: judgePrivateKey,
			pattern: lazy(
				`-----BEGIN[ A-Z0-9]{0,30} PRIVATE KEY(?: ` +
					`BLOCK)?-----(?:[^-]|-[^-])+(?:-----END[ A-Z0-9]{0,45}-----)?`),
		},
		{
			id: "private-key-base64", description: "Private key in base64", keywords: []string{"ls0tls1crudjti"},
			window:  inToken(longTokenReach),
			pattern: lazy(`LS0tLS1CRUdJTi[A-Za-z0-9+/]{100}[A-Za-z0-9+/]*=*`), judge: judgeEncodedKey,
		},
	}
}

// shape is a rule for a key that starts a word. Spaces separate the keywords.
func shape(id, description, keywords, key string) *rule {
	return &rule{
		id: id, description: description, keywords: strings.Fields(keywords), window: inToken(tokenReach),
		pattern: lazy(wordStart + `(` + key + `)`), judge: judgeShape,
	}
}

func judgeShape(c candidate) confidence {
	if isPlaceholder(c.secret()) || c.insideBlob() || isName(c.secret()) {
		return harmless
	}
	return certain
}

// judgeAWSKeyID is judgeShape, except that an id in a signed URL is only possible: such a URL shows it by design.
func judgeAWSKeyID(c candidate) confidence {
	return min(judgeShape(c), certainIf(!mentions(c.around(len("x-amz-credential=")), "x-amz-credential=")))
}

// inKeyBlock is the window from a PEM header to the next line of dashes.
func inKeyBlock(c *cursor) (span, bool) {
	const longestLine = 64
	dashes := []byte("-----")
	rest := c.text[c.keyword.end:min(len(c.text), c.keyword.end+longTokenReach)]
	body, isHeader := bytes.CutPrefix(bytes.TrimPrefix(rest, []byte(" BLOCK")), dashes)
	if !isHeader {
		return span{}, false
	}
	body, _, _ = bytes.Cut(body, dashes)
	return span{c.keyword.start - longestLine, c.keyword.end + len(body) + longestLine}, true
}

// judgePrivateKey tells a key from code and prose that name its header: after
// the header comes base64, perhaps in quoted pieces or behind a few fields.
func judgePrivateKey(c candidate) confidence {
	const shortestLine, longestPreamble = 32, 200
	parts := bytes.Split(c.secret(), []byte("-----"))
	body, complete := parts[2], len(parts) > 3
	for at := 0; at < min(len(body), longestPreamble); at++ {
		end := skip(body, at, len(body), isBase64Byte)
		if line := body[at:end]; len(line) >= shortestLine && !isWordy(line) && !mentions(line, "xxxxxx") {
			return certainIf(complete && !mentions(body, "..."))
		}
		at = end
	}
	return harmless
}

func judgeEncodedKey(c candidate) confidence {
	header, _ := base64.StdEncoding.AppendDecode(nil, c.secret()[:64])
	if mentions(header, "private key") {
		return certain
	}
	return harmless
}
