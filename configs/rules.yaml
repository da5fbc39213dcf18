# What the scrubber removes. schemas/rules.json describes each field.
# Add rules of your own to rules.yaml in palace-keeper's data folder: see docs/scrubbing.md.
#
# In an example, «...» is what must go, and {alnum:36} is filled with random characters by the test
# that runs it. Where findings overlap, the earlier rule names the kind.

rules:
  # AI

  - kind: Anthropic key
    prefixes: [sk-ant-]
    body: '[\w-]{4,}'
    judge: vendor
    examples: ['«sk-ant-api03-{url:95}»', '«sk-ant-oat01-{url:95}»']

  - kind: OpenAI key
    prefixes: [sk-proj-, sk-svcacct-, sk-admin-]
    body: '[\w-]{4,}'
    judge: vendor
    examples: ['«sk-proj-{url:120}»']

  - kind: sk- key
    prefixes: [sk-]
    body: '[\w-]{4,}'
    judge: vendor
    examples: ['«sk-{alnum:48}»', '«sk-or-v1-{hex:64}»', '«sk-lf-{uuid}»', '«sk-test{digits:3}»']

  - kind: Groq key
    prefixes: [gsk_]
    examples: ['«gsk_{alnum:52}»']

  - kind: xAI key
    prefixes: [xai-]
    examples: ['«xai-{alnum:80}»']

  - kind: Perplexity key
    prefixes: [pplx-]
    examples: ['«pplx-{alnum:48}»']

  - kind: Replicate token
    prefixes: [r8_]
    examples: ['«r8_{alnum:37}»']

  - kind: Hugging Face token
    prefixes: [hf_, api_org_]
    body: '[A-Za-z0-9]{16,}'
    examples: ['«hf_{letters:34}»']

  - kind: NVIDIA key
    prefixes: [nvapi-]
    examples: ['«nvapi-{url:64}»']

  - kind: LangSmith key
    prefixes: [lsv2_, ls__]
    examples: ['«lsv2_pt_{hex:32}_{hex:10}»']

  - kind: Pinecone key
    prefixes: [pcsk_]
    examples: ['«pcsk_{alnum:6}_{alnum:60}»']

  - kind: Tavily key
    prefixes: [tvly-]
    examples: ['«tvly-dev-{alnum:32}»']

  - kind: AI service key
    prefixes: [csk-, fw_, jina_, tgp_v1_, wandb_v1_, e2b_, esecret_, llx-]
    body: '[\w-]{22,}'
    examples: ['«csk-{lower:48}»']

  # The assistants' own

  - kind: Codex refresh token
    prefixes: [rt_, rt.1.]
    body: '[\w-]{30,}(?:\.[\w-]{16,})?'
    examples: ['«rt_{url:43}.{url:43}»']

  - kind: Cursor key
    prefixes: [key_, crsr_]
    body: '[0-9a-f]{64}\b|(?<=r_)[A-Za-z0-9]{32,}'
    examples: ['«key_{hex:64}»', '«crsr_{hex:64}»']

  - kind: Copilot session token
    anchors: [tid=]
    pattern: 'tid=[\w-]{16,}(?:;[\w.-]{1,40}=[^\s;"'']{0,200}){1,40}:[\w+/-]{20,}=*'
    examples: ['«tid={hex:32};exp={digits:10};sku=free;8kp=1:{hex:64}»']

  # Cloud

  - kind: AWS key id
    prefixes: [AKIA]
    body: '[A-Z0-9]{8,}'
    judge: literal
    examples: ['«AKIA{upper:16}»', '«AKIA{upper:12}»']

  - kind: AWS key id
    prefixes: [ASIA, ABIA, ACCA]
    body: '[A-Z0-9]{16,}'
    examples: ['«ASIA{upper:16}»']

  - kind: AWS session token
    prefixes: [IQoJb3JpZ2lu, FwoGZXIvYXdz, FQoGZXIvYXdz, FQoDYXdz, AQoDYXdz]
    body: '[A-Za-z0-9+/%]{20,}=*'
    examples: ['«IQoJb3JpZ2lu{base64:400}»']

  - kind: AWS Bedrock key
    prefixes: [ABSK, bedrock-api-key-]
    body: '[A-Za-z0-9+/]{30,}=*'
    examples: ['«ABSK{base64:120}»']

  - kind: Google key
    prefixes: [AIza]
    examples: ['«AIza{url:35}»']

  - kind: Google OAuth secret
    prefixes: [ya29., GOCSPX-, 1//0, 4/0A, AQ.Ab]
    body: '[\w-]{0,8}\.?[\w-]{16,}(?:\.[\w-]{8,})*'
    examples: ['«ya29.{url:120}»', '«1//0{url:90}»', '«GOCSPX-{url:28}»']

  - kind: DigitalOcean token
    prefixes: [dop_v1_, doo_v1_, dor_v1_]
    examples: ['«dop_v1_{hex:64}»']

  - kind: Alibaba key id
    prefixes: [LTAI]
    body: '[A-Za-z0-9]{12,}'
    examples: ['«LTAI{alnum:20}»']

  - kind: Cloudflare token
    prefixes: [cfut_, cfat_, cfk_]
    examples: ['«cfut_{alnum:48}»']

  - kind: Cloudflare token
    prefixes: [v1.0-]
    body: '[0-9a-f]{24}-[0-9a-f]{40,}'
    examples: ['«v1.0-{hex:24}-{hex:146}»']

  - kind: Cloudflare token
    prefixes: [eyJhIjoi]
    body: '[\w+/-]{60,}=*'
    examples: ['cloudflared service install «eyJhIjoi{alnum:150}»']

  - kind: Heroku key
    prefixes: [HRKU-]
    examples: ['«HRKU-{url:60}»']

  - kind: Fly.io token
    prefixes: [fo1_, fm1a_, fm1r_, fm2_]
    body: '[\w+/-]{20,}=*'
    examples: ['«fm2_{base64:200}»']

  - kind: Netlify token
    prefixes: [nfp_, nfc_, nfo_, nfu_, nfb_]
    examples: ['«nfp_{alnum:36}»']

  - kind: Vercel token
    prefixes: [vcp_, vck_, vca_, vci_, vcr_, vercel_blob_rw_]
    examples: ['«vcp_{alnum:56}»']

  # Code and packages

  - kind: GitHub token
    prefixes: [ghp_, gho_, ghu_, ghs_, ghr_, github_pat_]
    body: '\w{4,}(?:[\w-]*\.[\w-]{20,}\.[\w-]{20,})?'
    judge: vendor
    examples: ['«ghp_{alnum:36}»', '«gho_{alnum:10}»', '«github_pat_{alnum:22}_{alnum:59}»']

  - kind: GitLab token
    prefixes: [glpat-, gldt-, glrt-, glrtr-, glcbt-, glptt-, glft-, glimt-, glagent-, gloas-, glsoat-, glffct-, glwt-, GR1348941]
    body: '[\w-]{6,}(?:\.[0-9a-z]{2}\.[0-9a-z]{7,}\b)?'
    judge: vendor
    examples: ['«glpat-{url:20}»', '«glpat-{url:36}.01.{lower:9}»']

  - kind: Atlassian token
    prefixes: [ATATT, ATCTT, ATBB, BBDC-]
    body: '[\w=+/-]{20,}'
    examples: ['«ATATT3{url:170}={upper:8}»']

  - kind: npm token
    prefixes: [npm_]
    body: '[A-Za-z0-9]{16,}'
    examples: ['«npm_{alnum:36}»']

  - kind: PyPI token
    prefixes: [pypi-]
    body: '[\w-]{32,}'
    examples: ['«pypi-AgEI{url:150}»']

  - kind: RubyGems key
    prefixes: [rubygems_]
    examples: ['«rubygems_{hex:48}»']

  - kind: Docker Hub token
    prefixes: [dckr_pat_, dckr_oat_]
    examples: ['«dckr_pat_{url:27}»']

  - kind: NuGet key
    prefixes: [oy2]
    body: '[a-z0-9]{43}\b'
    examples: ['«oy2{lower:43}»']

  - kind: build service token
    prefixes: [CCIPAT_, bkua_, sqp_, squ_, sqa_, sgp_, AKCp, cmVmdGtu, CLOJARS_]
    examples: ['«sqp_{hex:40}»']

  # Messaging and payments

  - kind: Slack token
    prefixes: [xoxb-, xoxp-, xoxs-, xoxa-, xoxr-, xoxc-, xoxe-, xoxo-, xoxe.xox, xapp-]
    body: '[\w-]{4,}'
    judge: vendor
    examples: ['«xoxb-{digits:12}-{digits:13}-{alnum:24}»', '«xoxs-{hex:12}»']

  - kind: Slack token
    prefixes: [xoxd-]
    body: '[\w%+/-]{16,}=*'
    examples: ['«xoxd-{base64:80}»']

  - kind: Twilio key
    prefixes: [SK0, SK1, SK2, SK3, SK4, SK5, SK6, SK7, SK8, SK9, SKa, SKb, SKc, SKd, SKe, SKf]  # "sk" is in every "task"
    body: '[0-9a-f]{31,}'
    examples: ['«SK{hex:32}»']

  - kind: SendGrid key
    prefixes: [SG.]
    body: '[\w-]{12,}\.[\w-]{16,}'
    examples: ['«SG.{url:22}.{url:43}»']

  - kind: mail service key
    prefixes: [xkeysib-, xsmtpsib-, mlsn.]
    examples: ['«xkeysib-{hex:64}-{alnum:16}»']

  - kind: mail service key
    prefixes: [key-]
    body: '[0-9a-f]{32}\b'
    examples: ['«key-{hex:32}»']

  - kind: mail service key
    prefixes: [re_]
    body: '[A-Za-z0-9]{8}_[A-Za-z0-9]{20,}'
    examples: ['«re_{alnum:8}_{alnum:24}»']

  - kind: Stripe key
    prefixes: [sk_live_, sk_test_, sk_prod_, sk_org_, rk_live_, rk_test_, rk_prod_]
    body: '\w{6,}'
    judge: vendor
    examples: ['«sk_live_{alnum:24}»']

  - kind: webhook secret
    prefixes: [whsec_]
    body: '[\w+/]{12,}=*'
    examples: ['«whsec_{alnum:32}»']

  - kind: sk_ key
    prefixes: [sk_]
    body: '[A-Za-z0-9]{24,}'
    examples: ['«sk_{hex:48}»']

  - kind: Square token
    prefixes: [sq0atp-, sq0csp-, sq0csb-]
    examples: ['«sq0atp-{url:22}»']

  - kind: Square or Meta token
    prefixes: [EAA]
    body: '(?![A-Z+/]{12})[\w-]{56,}(?![\w+/=-])'
    examples: ['«EAAA{url:60}»']

  - kind: Shopify token
    prefixes: [shpat_, shpca_, shppa_, shpss_]
    examples: ['«shpat_{hex:32}»']

  # Infrastructure and services

  - kind: Vault token
    prefixes: [hvs., hvb., hvr.]
    examples: ['«hvs.{url:90}»']

  - kind: Doppler token
    prefixes: [dp.pt., dp.st., dp.ct., dp.sa., dp.said., dp.scim., dp.audit.]
    body: '(?:[\w-]{1,35}\.)?\w{20,}'
    examples: ['«dp.st.dev.{alnum:43}»']

  - kind: Pulumi token
    prefixes: [pul-]
    body: '[0-9a-zA-Z]{24,}'
    examples: ['«pul-{hex:40}»']

  - kind: Databricks token
    prefixes: [dapi, dose]
    body: '[0-9a-f]{28,}(?:-\d\b)?'
    examples: ['«dapi{hex:32}-2»']

  - kind: Supabase key
    prefixes: [sbp_, sb_secret_]
    examples: ['«sbp_{hex:40}»']

  - kind: PlanetScale secret
    prefixes: [pscale_tkn_, pscale_pw_, pscale_oauth_]
    body: '[\w=.-]{16,}'
    examples: ['«pscale_pw_{url:43}»']

  - kind: Grafana token
    prefixes: [glsa_, glc_, eyJrIjoi]
    body: '[\w+/]{24,}=*'
    examples: ['«glsa_{alnum:32}_{hex:8}»']

  - kind: Sentry token
    prefixes: [sntrys_, sntryu_, sntrya_, sntryi_]
    body: '[\w+/=]{24,}'
    examples: ['«sntryu_{hex:64}»']

  - kind: New Relic key
    prefixes: [NRAK-, NRII-, NRIQ-, NRAA-, NRRA-]
    examples: ['«NRAK-{upper:27}»']

  - kind: Postman key
    prefixes: [PMAK-, PMAT-]
    examples: ['«PMAK-{hex:24}-{hex:34}»']

  - kind: Linear key
    prefixes: [lin_api_, lin_oauth_]
    examples: ['«lin_api_{alnum:40}»']

  - kind: Notion token
    prefixes: [ntn_, secret_]
    body: '[A-Za-z0-9]{36,}'
    examples: ['«ntn_{alnum:46}»']

  - kind: Figma token
    prefixes: [figd_, figu_, figo_]
    examples: ['«figd_{url:40}»']

  - kind: Tailscale key
    prefixes: [tskey-]
    examples: ['«tskey-auth-{alnum:12}-{alnum:32}»']

  - kind: Mapbox token
    prefixes: [sk.eyJ, tk.eyJ]
    body: '[\w-]{20,}\.[\w-]{16,}'
    examples: ['«sk.eyJ1Ijoi{url:50}.{url:22}»']

  - kind: Airtable token
    prefixes: [pat]
    body: '[A-Za-z0-9]{14}\.[0-9a-f]{64}'
    examples: ['«pat{alnum:14}.{hex:64}»']

  - kind: 1Password token
    prefixes: [ops_eyJ]
    body: '[\w+/-]{30,}=*'
    examples: ['«ops_eyJ{base64:250}»']

  - kind: service token
    prefixes: [napi_, rnd_, phx_, dnkey-, CFPAT-, pnu_, xaat-, apify_api_, pat-na1-, pat-eu1-, sl.u., dt0c01.]
    body: '[\w-]{22,}(?:\.\w{40,})?'
    examples: ['«rnd_{alnum:28}»']

  # Keys

  - kind: JSON Web Token
    prefixes: [eyJ]
    body: '[\w-]{8,}={0,2}\.[\w-]*={0,2}\.[\w-]*(?:\.[\w-]{16,}){0,2}|[\w-]{8,}\.eyJ[\w-]{8,}|[\w-]{1490,}\.?[\w.-]*'
    judge: any
    examples: ['«eyJ{url:33}.eyJ{url:80}.{url:43}»']

  - kind: age key
    prefixes: [AGE-SECRET-KEY-]
    body: '[A-Z0-9-]{20,}'
    examples: ['«AGE-SECRET-KEY-1{upper:58}»']

  - kind: wallet key
    prefixes: [xprv, yprv, zprv, tprv]
    body: '[A-Za-z0-9]{60,}'
    examples: ['«xprv{alnum:107}»']

  - kind: private key
    anchors: [-begin, '- begin']
    pattern: '- ?BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?(?: ?-{2,5})?'
    reader: key-block
    examples:
      - "«-----BEGIN RSA PRIVATE KEY-----\n{base64:64}\n{base64:22}==\n-----END RSA PRIVATE KEY-----»"
      - "«-----BEGIN OPENSSH PRIVATE KEY-----\n{base64:70}\n{base64:70}»\nWhy is it refused?"

  - kind: private key
    anchors: [-end, '- end']
    pattern: '- ?END [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?(?: ?-{2,5})?'
    reader: key-tail
    examples: ["It ends so:\n«{base64:64}\n{base64:10}==\n-----END PRIVATE KEY-----»"]

  # The first bytes of PKCS #1, PKCS #8, SEC 1 and OpenSSH keys, for one without its armour.
  - kind: private key
    anchors: [mii, mighageam, mhccaqee, mc4caqaw, b3blbnnzac1rzxk]
    pattern: '(?=MII[\w+/]{3}IBA(?:AK|DAN)|MIGHAgEAM|MHcCAQEE|MC4CAQAw|b3BlbnNzaC1rZXk)'
    reader: key-block
    examples: ["«MIIEvQIBADAN{base64:52}\n{base64:64}»"]

  - kind: private key
    anchors: [ls0tls1crudjti]
    pattern: 'LS0tLS1CRUdJTi[\w+/]{20,}(?:\r?\n[ \t]{0,16}[A-Za-z0-9+/]{40,})*(?:\r?\n[A-Za-z0-9+/]+=)?=*'
    judge: wrapped-key
    examples: ['tls: «LS0tLS1CRUdJTiBQUklWQVRFIEtFWS0t{base64:200}»']

  - kind: private key
    anchors: ['private-lines:']
    pattern: 'Private-Lines: \d+\s+(?P<value>[\w+/=]{16,}(?:\s+(?:[\w+/=]{40,}|[\w+/=]+(?=\s+Private-MAC)))*)'
    examples: ["Private-Lines: 2\n«{base64:64}\n{base64:20}»\nPrivate-MAC: «{hex:40}»"]

  - kind: private key
    anchors: ['private-mac:']
    pattern: 'Private-MAC: (?P<value>[0-9a-f]{32,})'
    examples: ['Private-MAC: «{hex:64}»']

  - kind: private key
    anchors: ['"d":', '"p":', '"q":', '"dp":', '"dq":', '"qi":', '"k":']
    pattern: '"\w+": ?"(?![0-9a-f]+")(?P<value>[\w-]{40,})"'
    judge: random
    examples: ['{"kty": "OKP", "x": "{url:43}", "d": "«{alnum:43}»"}']

  - kind: recovery or licence code
    anchors: [backup code, recovery code, scratch code, recovery key, licence key, license key, product key, activation key]
    pattern: '(?i:\w+ (?:codes?|key))(?: (?:is|are))?[:*`\s-]{1,12}(?P<value>(?:(?=[\w-]{0,12}\d|[a-z]{5}-[a-z]{5}\s+\w{5}-\w{5}\b|[A-Z]{4,5}-\w{4,5}-)[A-Za-z0-9]{4,10}(?:-[A-Za-z0-9]{4,8}){0,7}(?<=[\w-]{8})(?:[,\s*-]{1,8}(?=[\w-]{8})(?=[\w-]{0,12}\d))?){1,20})\b'
    examples: ["Backup codes:\n«1{hex:4}-{hex:5}\n2{hex:4}-{hex:5}»\nKeep them."]

  - kind: wallet recovery phrase
    anchors: [mnemonic, seed phrase, seed_phrase, seedphrase, recovery phrase, recovery_phrase]
    pattern: '(?i:mnemonic|\w+[ _]?phrase)(?: is)?[\s"''`*:=]{1,8}(?P<value>[a-z]{3,8}(?: (?!(?:the|and|for|with)\b)[a-z]{3,8}\b){11,23})'
    examples: ['MNEMONIC="«{words:12}»"']

  - kind: wallet recovery phrase
    anchors: [phrase, wallet, seed, mnemonic, recovery, backup word]
    pattern: '[^\n]{4,50}?[\s"''`:=]{1,8}(?P<value>[a-z]{3,8}(?: [a-z]{3,8}){11}(?:(?: [a-z]{3,8}){3}){0,4})(?! ?[\w-])'
    judge: seed-phrase
    examples: ['Wallet.fromPhrase("«{words:12}»")']

  # Tokens that are known by their middle or their end

  - kind: AWS secret key
    anchors: [akia, asia]
    pattern: 'A[KS]IA[A-Z0-9]{16}[\s\S]{0,200}?(?<![\w/+])(?![0-9a-f]{40})(?P<value>[A-Za-z0-9/+]{40})(?![\w/+=])'
    judge: random
    examples: ['deploy,«AKIA{upper:16}»,«{base64:40}»']

  - kind: AWS secret key
    anchors: [akia, asia]
    before: '(?<![\w/+])(?![0-9a-f]{40})(?P<value>[A-Za-z0-9/+]{40})[^\w/+=][\s\S]{0,100}'
    pattern: 'A[KS]IA[A-Z0-9]{16}'
    judge: random
    examples: ['«{base64:40}» goes with «AKIA{upper:16}»']

  - kind: Azure client secret
    anchors: [q~]
    before: '[\w~.-]{3}\d'
    pattern: 'Q~[\w~.-]{28,}[\w~-]'
    examples: ['«{alnum:3}8Q~{url:34}»']

  - kind: Azure key
    anchors: [jqqj99, azdo, azfu, +ast, acdb, +asb, +aeh, +acr]
    before: '[\w+/-]{32,80}'
    pattern: '(?:JQQJ99|AZDO|AzFu|\+ASt|ACDb|\+ASb|\+AEh|\+ACR)[\w+/-]{4,30}={0,2}(?![\w+/])'
    examples: ['«{alnum:52}JQQJ99{alnum:26}»']

  - kind: Terraform Cloud token
    anchors: [.atlasv1.]
    before: '[A-Za-z0-9]{0,20}'
    pattern: '\.atlasv1\.[\w=-]{20,}'
    examples: ['«{alnum:14}.atlasv1.{url:67}»']

  - kind: Telegram bot token
    anchors: [':aa']
    before: '\d{6,12}'
    pattern: ':AA[\w-]{28,}'
    examples: ['https://api.telegram.org/bot«{digits:10}:AA{url:33}»/getMe']

  - kind: Discord bot token
    anchors: [.g, .x, .y, .z]
    before: '(?<![A-Za-z0-9])[MNO][\w-]{22,27}'
    pattern: '\.[GXYZ][\w-]{5}\.[\w-]{27,}'
    judge: random
    examples: ['«M{alnum:25}.G{url:5}.{url:38}»']

  - kind: Mailchimp key
    anchors: [-us]
    before: '[0-9a-f]{32}'
    pattern: '-us\d{1,2}'
    examples: ['«{hex:32}-us21»']

  - kind: New Relic key
    anchors: [nral]
    before: '[0-9a-zA-Z]{36}'
    pattern: NRAL
    examples: ['«{hex:36}NRAL»']

  - kind: Twilio token
    anchors: [twilio]
    pattern: '(?i:twilio)[\s\S]{0,120}?AC[0-9a-f]{32}\W[\s\S]{0,40}?\b(?P<value>[0-9a-f]{32})\b'
    examples: ['twilio("AC{hex:32}", "«{hex:32}»")']

  # HTTP and URLs

  - kind: webhook address
    anchors: [hooks.slack.com/, hooks.zapier.com/, /api/webhooks/, /webhookb2/, office.com/webhook/]
    pattern: '(?:hooks\.\w+\.com/\w+|/api/webhooks|/webhookb2|office\.com/webhook)/(?P<value>[\w@/-]{20,})'
    judge: random
    examples:
      - 'https://hooks.slack.com/services/«T{upper:10}/B{upper:10}/{alnum:24}»'
      - 'https://discord.com/api/webhooks/«{digits:19}/{url:68}»'
      - 'https://x.webhook.office.com/webhookb2/«{uuid}@{uuid}/IncomingWebhook/{hex:32}/{uuid}»'

  - kind: token in an address
    anchors: [infura.io/, alchemy.com/, alchemyapi.io/, quiknode.pro/, rpc.ankr.com/, hc-ping.com/, ifttt.com/, exchangerate-api.com/, /integrations/deploy/, /build_hooks/]
    pattern: '[\w./-]{0,80}?/(?P<value>[\w-]{20,})(?![\w-]|/[\w-]{10}\b)'
    judge: random
    examples: ['https://mainnet.infura.io/v3/«{hex:32}»', 'https://eth.g.alchemy.com/v2/«{url:32}»']

  - kind: signed address
    anchors: [sig=, signature=, '?code=', '&code=']
    pattern: '(?:(?<![A-Za-z])(?i:sig|signature)|[?&]code)=(?P<value>[\w%+/~.-]{15,}[\w%+/~-]=*)'
    judge: random
    examples:
      - 'https://a.blob.core.windows.net/b?sp=r&sig=«{alnum:42}%3D»&se=2030'
      - '?X-Amz-Signature=«{hex:64}»&X-Amz-Expires=60'

  # The password may hold any symbol, so it runs to the last @ that a host follows.
  - kind: password in an address
    anchors: ['://']
    pattern: '://(?:[^\s:/?#"''<>\[]{0,100}):(?!\d{1,5}[/?#]|\$?\{?\w*(?i:port)\}?/)(?P<value>(?:(?!://|["''`],|",)\S){1,1000})@(?=[\w\[${</%(])'
    judge: password
    examples:
      - 'postgres://app:«{alnum:12}»@db.internal:5432/app'
      - 'redis://:«p@s/s#{alnum:6}»@localhost'

  - kind: token in an address
    anchors: ['://']
    pattern: '://(?P<value>[\w%.~+=-]{16,})(?::(?:x-oauth-basic)?)?@\w'
    judge: random
    examples: ['https://«{hex:32}»@o1.ingest.sentry.io/2']

  - kind: password in a connection string
    anchors: ['@tcp(', '@unix(']
    before: '(?<![\w/])[\w.-]{1,40}:(?!//)(?P<value>[^\s"''`]{1,100})'
    pattern: '@'
    judge: password
    examples: ['sql.Open("mysql", "app:«{alnum:10}»@tcp(db:3306)/app")']

  - kind: password in a connection string
    anchors: ['oracle:thin:', sqlplus]
    pattern: '(?:oracle:thin:|sqlplus (?:-\w+ )?)\w+/(?P<value>[^\s@]+)@'
    judge: password
    examples: ['jdbc:oracle:thin:scott/«{alnum:9}»@db:1521/x']

  - kind: Bearer token
    anchors: [bearer]
    pattern: '(?i:bearer):?[ \t+]{1,4}(?:["''`](?=\w))?(?![a-z_]+=["\w])(?P<value>(?:[\w~+/-]|[.:|](?=\w)|[!$@#^*]+(?=\w)|%(?!2[027]|0A)){3,}=*\(?)'
    judge: credential
    examples: ['-H "Authorization: Bearer «{url:40}»"', 'Bearer «abc{digits:3}».']

  - kind: Basic credentials
    anchors: ['basic ', 'auth":', 'auth:', auth=, 'auth =']
    pattern: '(?i:basic |auth"?[ :=]{1,3}"?)(?P<value>[A-Za-z0-9+/]{6,}=*)'
    judge: basic
    examples: ['Basic «{basic}»', '{"auths": {"r.example": {"auth": "«{basic}»"}}}']

  - kind: Authorization header
    anchors: [authorization]
    pattern: '(?i:authorization)["''`\]]{0,2}(?: ?[:=,] ?["''`]?| ["''])(?i:basic|token|bot|api-?key|key|ssws|oauth|ntlm|negotiate|splunk|dpop|\w+-\w+(?:-\w+)?) (?![A-Za-z_]+=["\w])(?P<value>(?:[\w~+/-]|[.:](?=\w)){4,}=*)'
    judge: credential
    examples: ['Authorization: Token «{hex:40}»']

  - kind: session cookie
    anchors: [session=, session_id=, sessionid=, sess=, sid=, remember_, jwt=, .aspxauth=, .aspnetcore., cf_clearance=]
    pattern: '(?i:sess(?:ion)?(?:_?id)?|sid|remember_\w+|jwt|\.asp[\w.]+|cf_clearance)=(?!.{8}-.{4}-.{4}-)(?P<value>[\w%+/.:|-]{15,}[\w%+/-]=*)'
    judge: random
    examples: ['PHPSESSID=«{lower:26}»; path=/']

  - kind: session cookie
    anchors: [cookie]
    pattern: '(?i:cookie)s?["'']?(?:: ?| )["'']?(?:[\w.-]{1,60}=[^\s;]{0,300}; ?){0,20}?(?i:[\w.-]{0,30}(?:sess|sid|auth|login|jwt)[\w.-]{0,30})=(?P<value>[^\s;"''`\\]{6,})'
    judge: credential
    examples: ['Cookie: theme=dark; app_session=«{uuid}»; lang=en']

  # Whatever its name, a long generated cookie is likely to log someone in.
  - kind: session cookie
    anchors: [cookie, ' -b ']
    pattern: '(?:(?i:cookie)["'']?(?:: ?| )| -b )["'']?(?:[\w.-]{1,60}=[^\s;]{0,300}; ?){0,20}?[\w.-]{1,60}=(?P<value>[\w%+/.:|-]{40,}=*)'
    judge: random
    examples: ["curl -b 'lang=en; at=«{url:80}»; ab=«{url:48}»' https://example.com"]

  - kind: session cookie
    anchors: [x-session]
    pattern: '(?i:x-session)["'']?: ?["'']?(?P<value>[\w.-]{20,})'
    judge: random
    examples: ['X-Session: «{hex:40}»']

  # Commands

  - kind: password in a command
    anchors: [' -u', --user, --proxy-user, ' -a ', --auth]
    before: '\b(?:curl|https?|xh|wget)\b(?:[^\n]|\\\r?\n)*|\n\s*'
    pattern: '(?: -[ua] ?|--(?:proxy-)?user[ =]|--auth[ =])["'']?(?!\d+:\d+\s)[\w.@${}\\/+-]{0,100}:(?!//)(?P<value>(?:[^\s"''`\\]|["''](?=\w))+)'
    judge: password
    examples: ['curl -s -u admin:«{alnum:10}» https://example.com']

  - kind: password in a command
    anchors: [mysql, mariadb]
    pattern: '(?:mysql|mariadb)\w{0,10}(?: +(?:\\\r?\n *)?[^\s|;&]{1,100}){0,16}? +(?:\\\r?\n *)?-p(?=\S)(?!\d+:\d)'
    reader: argument
    judge: password
    examples: ['mysql -u root -p«{alnum:10}» shop']

  - kind: password in a command
    anchors: [sshpass, ' login ', mongo]
    pattern: '(?:sshpass|(?:(?<=docker)|(?<=podman)|(?<=registry)|(?<=\baz)|(?<=\boc)|(?<=\bcf)|(?<=acr)|(?<=skopeo)) login|mongo(?:sh|dump|restore|export|import)?(?!\S))(?:(?<!sshpass)(?: +(?:\\\r?\n *)?[^\s|;&]{1,100}){0,12}?)? +(?:\\\r?\n *)?-p[ =]?(?![-\s]|\d+:\d)'
    reader: word
    judge: password
    examples: ['sshpass -p «{alnum:10}» ssh -p 2222 host', 'docker login -u me -p «{alnum:10}» ghcr.io']

  - kind: password in a command
    anchors: [redis-cli, valkey-cli, sqlcmd, mosquitto_, ldap, 'zip ', ssh-keygen, ipmitool]
    pattern: '(?:(?:redis|valkey)-cli(?: [^\s|;&]{1,100}){0,12}? -a|(?:sqlcmd|mosquitto_\w+|zip|ipmitool)(?: [^\s|;&]{1,100}){0,12}? -P|ldap\w+(?: [^\s|;&]{1,100}){0,12}? -w|ssh-keygen(?: [^\s|;&]{1,100}){0,12}? -N) (?!-)'
    reader: word
    judge: password
    examples: ['redis-cli -h cache -p 6379 -a «{alnum:10}» ping']

  - kind: password in a command
    anchors: [htpasswd, rabbitmqctl, ' pass:', requirepass, masterauth, convertto-securestring]
    pattern: 'htpasswd -[a-zA-Z]{0,3}b[a-zA-Z]{0,3}(?: \S*[./]\S*)? \w+ |rabbitmqctl (?:add_user|change_password) \S+ |(?<=in|ut|ss) pass:(?=\S)|requirepass |masterauth |(?i:convertto-securestring) (?:-String |-AsPlainText )?(?!-)'
    reader: word
    judge: password
    examples: ['openssl rsa -passin pass:«{alnum:10}» -in a.pem', 'requirepass «{alnum:10}»']

  - kind: password in a command
    anchors: [chpasswd]
    before: 'echo ["'']?\w+:(?P<value>\S+?)["'']? ?\| ?(?:sudo )?'
    pattern: chpasswd
    judge: password
    examples: ['echo "root:«{alnum:10}»" | chpasswd']

  - kind: password in a command
    anchors: [--password-stdin, 'sudo -s', --with-token, cryptsetup, 'passwd --stdin', kinit, --passphrase-fd]
    before: 'echo (?:-n )?["'']?(?P<value>\S+?)["'']? ?\| ?(?:[^|\n]* )?'
    pattern: '--|sudo -S|cryptsetup|passwd|kinit'
    judge: password
    examples: ['echo «{alnum:10}» | docker login -u me --password-stdin']

  # In any program. The same options also take ports, paths and projects.
  - kind: password in a command
    anchors: [' -p', ' -k ', ' -w ', ' /user:', ' -u ']
    before: '(?<!compose)(?<!mkdir)(?<!cargo build)(?<!cargo test)'
    pattern: ' (?:-(?:[pPkw]|pw) |-[pP](?=[A-Z0-9])|/user:\S{1,80} |-u [\w.@-]{1,60}[:,])(?=\S{8})'
    reader: word
    judge: evident-password
    examples:
      - 'twine upload -u ann -p «Pw{alnum:12}7» dist/*'
      - 'net use Z: \\nas\share /user:ann «Summer{digits:4}!»'

  - kind: password in a command
    anchors: [' /p:', ' /pass:']
    before: ' /u(?:ser)?:[^\n]*'
    pattern: ' /p(?:ass)?:'
    reader: argument
    judge: password
    examples: ['xfreerdp /v:host /u:ann /p:«{alnum:10}» /f']

  - kind: password in a command
    anchors: [' -u ']
    before: '\b(?:smb\w+|rpcclient|net|winexe) [^\n]*'
    pattern: ' -U ["'']?[\w.\\/-]{1,60}%(?P<value>[^\s"'']+)'
    judge: password
    examples: ["smbclient //nas/share -U 'ann%«{alnum:10}»'"]

  - kind: password in a command
    anchors: [enable secret, enable password, snmp-server community, wpa-psk, pre-shared-key]
    before: '(?:\A|[\n#>`]) {0,8}'
    pattern: '(?:enable \w+|snmp-server community|wpa-psk|pre-shared-key)(?: \d)? '
    reader: word
    judge: password
    examples: ['enable secret «C1sco{alnum:6}»']

  - kind: secret in a command
    anchors: [vault login, gh secret set]
    pattern: 'vault login (?=\S{16})(?!-)|gh secret set \w+ (?:--body[ =]|-b ?)'
    reader: argument
    judge: secret
    examples: ['gh secret set DEPLOY --body "«{alnum:20}»"', 'vault login «s.{alnum:24}»']

  - kind: Kubernetes Secret
    anchors: [--from-literal]
    before: '\bsecret\b(?:[^\n]|\\\r?\n)*'
    pattern: '--from-literal[= ]["'']?(?![\w.-]*(?i:user|username|host|port)=)[\w.-]+='
    reader: argument
    judge: literal
    examples: ['kubectl create secret generic db --from-literal=dsn=«{alnum:10}»']

  # Files and code

  - kind: Kubernetes Secret
    anchors: ['data:', 'data":']
    pattern: '(?:(?<![A-Za-z])data|(?<=string)Data)"?:(?: ?\{|(?=[ \t]{0,8}\r?\n))'
    reader: secret-data
    judge: literal
    examples: ["kind: Secret\ndata:\n  dsn: «{base64:24}»\ntype: Opaque"]

  - kind: password in .netrc
    anchors: [password]
    before: '(?:\bmachine\s+\S+|\bdefault)\s+login\s+\S+\s+|\bmachine \S+\.\S+\s+'
    pattern: 'password[ \t]+'
    reader: argument
    judge: password
    examples: ['machine example.com login me password «{letters:8}»']

  - kind: password in .pgpass
    anchors: [':5432:']
    pattern: ':5432:[\w*-]+:[\w*-]+:'
    reader: argument
    judge: password
    examples: ['db.internal:5432:shop:app:«{alnum:10}»']

  - kind: password in SQL
    anchors: ['identified ', password]
    pattern: '(?:(?i:identified (?:with \w+ )?by (?:password )?)(?=''|"\S+")|IDENTIFIED BY |PASSWORD ?\(?(?='')|(?<=with )password (?=''))'
    reader: argument
    judge: password
    examples: ["CREATE USER app IDENTIFIED BY '«{alnum:10}»';", "ALTER ROLE app PASSWORD '«a b c d»';"]

  - kind: password in SQL
    anchors: [insert into]
    pattern: '(?i:insert into) [^\s(]{1,80}\s{0,8}\((?P<columns>[^()]{1,600})\)\s{0,40}(?i:values)\s{0,40}'
    reader: inserted
    judge: password
    examples: ["INSERT INTO users (id, password) VALUES (1, '«{alnum:10}»'), (2, '«swordfish»');"]

  - kind: secret in code
    anchors: ['new ']
    pattern: 'new [A-Z][\w.]{1,60}\(\s{0,40}(?:["''][\w.:/@-]{1,100}["''],\s{0,40})?(?=["''][\w+/=-]{32,200}["'']\s{0,40}[,)])(?!.[0-9a-f]{8}-)'
    reader: argument
    judge: evident-key
    examples: ['new Mailer("«{alnum:32}»")']

  - kind: password in code
    anchors: [wifi.begin(, softap(, 'new pdo(', mysqli(, create_user(, create_superuser(]
    pattern: '(?:(?:WiFi.begin|softAP)\(|(?:new PDO|mysqli|create_\w+)\([^,\n]{1,200}, ?)[^,()\n]{1,100}, ?(?=["''])'
    reader: argument
    judge: password
    examples: ['WiFi.begin("Home", "«swordfish»")', 'new PDO($dsn, "app", "«{alnum:10}»")']

  - kind: password in code
    anchors: [bcrypt., argon2., hashpw(, checkpw(, password_hash(, password_verify(, make_password(, hash_password(, hashpassword(, check_password(]
    pattern: '\w+(?:\.(?:hash|compare)\w*)?\((?=b?["''])'
    reader: word
    judge: password
    examples: ['bcrypt.hashSync("«{alnum:10}»", 10)']

  # A generated string that a client or a cipher is made from.
  - kind: secret in code
    anchors: [client(, api(, sdk(, search(, ai(, credential(, credentials(, auth(, fernet(, cipher(, aes.new(, hmac.new(, totp(, bot(]
    pattern: '[\w.]+\(\s{0,40}(?:["''][\w.:/@-]{1,100}["''],\s{0,40})??(?=b?["''][\w+/=-]{20,200}["'']\s{0,40}[,)])'
    reader: argument
    judge: evident-key
    examples: ["Fernet(b'«{alnum:43}=»')", 'NewsClient("app", "«{hex:32}»")']

  - kind: password in code
    anchors: [auth, credential, login(, connect(, connection(]
    pattern: '(?i:auth(?:enticate|entication)?|credentials?|login|(?<=mysqli_)connect(?=\()|(?<=get)connection)["'']?(?: ?[=:] ?\(|(?<=\bauth)["'']? ?[=:]>? ?\[|(?<!_auth)\()\s{0,40}(?:(?<=ion\()[^,\n]{1,200}, ?|(?<=connect\()[^,\n]{1,100}, ?)?(?:["''][^"''\n]{0,100}["'']|[\w.]{1,40}),\s{0,40}(?=["''])'
    reader: word
    judge: password
    examples: ['requests.get(url, auth=("me", "«{alnum:10}»"))', 'smtp.login(user, "«{alnum:10}»")']

  - kind: secret in code
    anchors: [jwt.sign(, jwt.verify(, jwt.encode(, jwt.decode(, createhmac(]
    pattern: '[\w.]+\((?:\{[^{}]{0,200}\}|[^,(){}\n]{1,80}), ?(?=["''])'
    reader: argument
    judge: secret
    examples: ['jwt.sign({ id, role }, "«{alnum:10}»")']

  # Names. The label reader knows the ways from a name to its value, in code, files and prose.

  - kind: password
    anchors: [passw, pasw, passo, passc, passp, pass p, pass_p, pass-p, kennwort, contrase, mot de passe, senha, wachtwoord, hasło, haslo, heslo, ösenord, salasana, adgangskode, şifre, Şifre, parola, mật khẩu, ароль, 密码, 密碼, パスワード, 비밀번호, 비번, jelszó, kata sandi, lozinka, ωδικός, סיסמה, كلمة المرور, كلمة السر, رمز عبور, पासवर्ड, รหัสผ่าน, 口令]
    pattern: 'pas(?:s?w(?:or|ro|o|r)?d|sw[oö]rt|sord|s[ _-]?phrase|scode)|kennwort|contrase[nñ]a|mot de passe|senha|wachtwoord|h[ae]s[łl]o|ösenord|salasana|adgangskode|[şŞ]ifre|parola|mật khẩu|ароль|密[码碼]|パスワード|비밀번호|비번|jelszó|kata sandi|lozinka|ωδικός|סיסמה|كلمة ال(?:مرور|سر)|رمز عبور|पासवर्ड|รหัสผ่าน|口令'
    reader: label
    judge: password
    not_after: has hashed forgot show hide require requires allow ask validate nop
    examples:
      - 'password=«hunter{digits:1}»'
      - 'gpg --passphrase «Fake{digits:1}Value» --decrypt a.gpg'
      - 'The password for the staging box is «{alnum:12}».'

  - kind: password
    anchors: [pass, pwd, pw]
    pattern: pass|pwd|pw
    reader: label
    judge: password
    after: >-
      db database mysql pg postgres redis mongo rabbitmq smtp mail email ftp sftp ssh admin root
      user proxy store keystore key ldap auth wifi vpn sudo become app
    examples: ['DB_PASS: «{letters:9}»', 'keytool -storepass «{alnum:9}»']

  - kind: password
    anchors: [wpa key, wpa2 key, wep key, wifi key, wi-fi key]
    pattern: '[\w-]+ key'
    reader: label
    judge: password
    examples: ['WPA key: «{letters:12}»']

  - kind: password
    anchors: [pass, pwd, pw, psk]
    pattern: pass|pwd|pw|psk
    reader: label
    judge: short-password
    not_after: >-
      by com sur tres over under first second third last next one two single multi render low high
      band forward backward tests test all old must should will to can and s proxy fastcgi uwsgi
    examples: ['Server=db;Uid=app;Pwd=«{alnum:10}»;Encrypt=yes', "{ user: 'me', pass: '«{letters:8}»' }"]

  - kind: password
    anchors: [' is the ', ' is my ', ' is our ', ' as the ', ' as my ', ' as your ']
    before: '(?<!\S)["''`]?(?P<value>(?=[^\s=]*\d)(?=\S*[A-Za-z])[^\s"''`]{6,100})["''`]?'
    pattern: ' (?:is|as) \w+ (?:\w+ ){0,2}(?:password|passphrase|(?i:api) key|(?:access|auth|API) token)(?! (?:hash|field|file|manager))\b'
    judge: credential
    examples: ['Use «{letters:6}{digits:3}» as the admin password.']

  - kind: passphrase
    anchors: [' is the ', ' is my ', ' as the ', ' as my ', ' as your ']
    before: '(?<!\S)["''`]?(?P<value>(?<=["''`])[\w .-]+|[\w.-]+)["''`]?'
    pattern: ' (?:is|as) \w+ (?:\w+ ){0,2}pass(?:word|phrase)\b'
    judge: word-list
    examples: ['It made «maple-otter-violin» as the password.']

  - kind: password
    anchors: [login, log in, cred, sign in]
    pattern: '(?i:login|log in|cred(?:ential)?s|sign in)(?: (?:is|are|with|as|using))?:? `?[\w.@-]{2,40}`?(?: / |[:/](?!/))(?=[^\s/]{0,40}[\d!#@])(?![\d:]+\b|\S*/)'
    reader: word
    judge: short-password
    examples: ['The login is admin / «{letters:6}{digits:3}»']

  - kind: password
    anchors: [app password, app-specific password, application password]
    pattern: '[\w -]{3,12} password\b[^\n]{0,40}?[ :="''](?P<value>[a-z0-9]{4}(?:[ -][a-z0-9]{4}){3})\b'
    judge: random
    examples: ['my app password is «qwhz kxpd mvbr tjcn» and it fails']

  # After the name of an account, as in "admin / X" and ("ann@example.com", "X").
  - kind: password
    anchors: [admin, root, postgres, '"sa"', "'sa'"]
    before: '(?<![A-Za-z/])'
    pattern: '(?:(?i:admin(?:istrator)?)|root|postgres|.sa(?=\W))(?:["''](?:,|:| =>) ?(?=["''])|`? ?[/:|] ?| )(?=\S{8})'
    reader: word
    judge: evident-password
    examples: ['mc alias set local http://minio:9000 admin «Pw{alnum:16}7»']

  - kind: password
    anchors: [.com, .org, .net, .io, .dev, .local, .test]
    before: '\w@[\w.-]{1,60}'
    pattern: '\.[a-z]+(?:["''], ?(?=["''])|`? ?[/:|,] ?| (?:and|with|-) |\s{1,4})(?=\S{8})'
    reader: word
    judge: evident-password
    examples: ['test account: ann@example.com / «Welcome{digits:3}!»']

  - kind: password in code
    anchors: [connect(, connection(, 'auth:', auth=, 'auth =']
    pattern: '(?:\w+\((?:[^,()\n]{1,100}, ?){1,3}?(?=["''][^"''\n]{0,40}\d[^"''\n:/.]{0,40}["''])|(?i:auth) ?[:=] ?(?=["'']))'
    reader: word
    judge: evident-password
    examples: ['oracle.connect("hr", "«Or4cle{digits:3}»", "db/xe")']

  - kind: password
    anchors: ['p:', p=]
    before: '(?<!\w)(?i:u|un|user|l|login)[:=] ?\S{1,60}[\s,/|]{1,4}'
    pattern: '[pP][:=] ?'
    reader: word
    judge: evident-password
    examples: ['u: ann p: «Blue{digits:4}sky!»']

  - kind: password
    anchors: [password, secret, token, api key, api_key]
    pattern: '(?i:password|secret|token|api.key)["*`]{0,2}(?: {0,40}[|\t][^\r\n]{0,300}|(?:,[\w" ]{1,20}){0,20})(?=\r?\n)'
    reader: column
    judge: short-password
    examples: ["| user | password |\n|---|---|\n| ann | «{letters:6}{digits:3}» |"]

  - kind: API key
    anchors: [key]
    pattern: key(?:[_-]?data)?
    reader: label
    judge: secret
    after: >-
      api secret access private priv auth account master encryption signing license licence
      subscription app application client consumer admin service shared preshared functions role
    examples: ['API_KEY=«fake{digits:3}»', 'x-api-key: «{uuid}»', 'AccountKey=«{base64:86}==»;Endpoint=x']

  - kind: key
    anchors: [密钥, 秘钥, 密鑰, 令牌, トークン, キー, 토큰, окен, люч, schlüssel]
    pattern: '[密秘][钥鑰]|令牌|トークン|キー|토큰|окен|люч|schlüssel'
    reader: label
    judge: key
    examples: ['这是我的密钥：«{alnum:32}»']

  - kind: secret
    anchors: [secret]
    pattern: secret(?:[_-]?string|(?<=[_-]secret)_id|_id(?==))?
    reader: label
    judge: secret
    not_after: existing has is pull tls external sealed
    examples: ['"client_secret": "«{url:32}»"', 'secret=«{letters:8}»']

  - kind: token
    anchors: [token]
    pattern: token
    reader: label
    judge: token
    not_after: &no_secret_token >-
      max min num per eos bos pad unk sep cls mask stop start end special page next prev previous
      continuation pagination sync cancel cancellation design color colour idempotency
    examples: ['?token=«abc{digits:3}»&page=2', 'setAccessToken("«{alnum:24}»")']

  - kind: API key
    anchors: [keys, tokens, secrets]
    before: '(?i:api|access|auth|secret|valid|allowed)[_ -]?'
    pattern: '\w+["'']? ?[:=] ?(?:\[\s{0,40})?["'']?(?P<value>[\w-]{12,}(?:["'']?,\s{0,40}["'']?[\w-]{12,}(?![\w-]|["'']?[:=]))*)(?![\w(.])'
    judge: random
    examples: ['API_KEYS=«{alnum:24},{alnum:24}»', '"api_keys": ["«{alnum:24}", "{alnum:24}»"]']

  - kind: PIN
    anchors: [pin is, 'pin:', pin=, pin code]
    before: '(?<![A-Za-z])'
    pattern: '(?i:pin(?: code)?)(?: is |[:=] ?)["''`]?(?P<value>\d{4,8})\b(?!\.\d)'
    examples: ['The PIN is «{digits:6}».']

  - kind: PIN
    anchors: [passcode, access code, door code, unlock code]
    pattern: '[^\n.]{8,70}?(?:\b(?:is|use|try|enter|it''s)|:) ["''`]?(?P<value>\d{4,10})\b(?!\.\d)'
    examples: ['It wants a passcode to join, use «{digits:8}»']

  - kind: key
    anchors: [key, auth, cred, _pat, jwt, salt, pepper, hmac, appid, bearer]
    pattern: key|auth(?:orization)?|cred(?:ential)?s?|_pat|jwt|salt|pepper|hmac|appid|bearer
    reader: label
    judge: key
    not_after: &no_secret_key >-
      cache sort primary foreign partition row range hash public pub publishable idempotency object
      routing unique lookup map dict item index group dedup dedupe host site project issue mon hot
      don tur hoc joc whis registry translation message lock restore websocket socket gpg pgp ssh
      dsa ecdsa eddsa kms
      query record entity file blob bucket shard composite natural surrogate doc node react duplicate
    examples: ['WEATHER_KEY=«{hex:32}»', 'Here is the key: «{alnum:32}»']

  # Sentences. A name that a value follows at once is a label, and was read above.

  - kind: password
    anchors: [passw, htpasswd, passphrase, pw, cred, login, keystore, access code, unlock, wi-fi, wifi, zugangsdaten, kennwort, clave, contrase, senha, mot de passe]
    pattern: '(?<![^\s(."''])(?i:pass(?:word|wort|wd|phrase)s?|htpasswd|pwd?|cred(?:ential)?s|logins?|keystore|access code|unlock|wi-?fi|zugangsdaten|kennwort|clave|contrase[nñ]a|senha|mot de passe)(?![^\s,.?!):"'']|\.\w|(?<=[dDwW])["'']? ?[:=] ?[^\s="''])'
    reader: nearby
    judge: evident-password
    examples:
      - 'root pw on the new droplet = «Ocean{digits:4}!»'
      - 'I typed «Harbour{digits:3}» as pw'

  - kind: password
    anchors: [password]
    pattern: '(?<![^\s(])(?i:password)(?= (?:has been|was|is now) )'
    reader: nearby
    judge: evident-key
    examples: ["An admin password has been generated:\n\n«{hex:32}»\n\nKeep it."]

  - kind: passphrase
    anchors: [passw, phrase, diceware, unlock, decrypt, psk, pwd, ' pw ', wifi, wi-fi, kennwort, contrase, mot de passe, senha, wachtwoord, hasło, ароль, 密码, パスワード, 비밀번호]
    pattern: '(?i:(?:(?<=pass)|(?<=pass )|(?<=tion )|(?<=very )|(?<=cret ))phrase|passwor[dt])(?![a-z])|(?!(?i:pass|phrase))(?:mot de passe|.\w*)'
    reader: passphrase
    examples: ['wifi password for the lab: «maple-otter-violin»', 'unlock it with «{words:5}».']

  - kind: token
    anchors: [token]
    pattern: '(?<![^\s(])(?i:tokens?)(?![^\s,.?!):]|\.\w| ?[:=] ?\S)'
    reader: nearby
    judge: evident-key
    not_after: *no_secret_token
    examples: ['use this one, the old token expired: «{alnum:40}»']

  - kind: key
    anchors: [key, apikey, secret, cred, 2fa, totp]
    pattern: '(?<![^\s(])(?i:(?:api)?keys?|secrets?|cred(?:ential)?s|2fa|totp)(?![^\s,.?!):]|\.\w| ?[:=] ?\S)'
    reader: nearby
    judge: evident-key
    not_after: *no_secret_key
    examples:
      - 'I rotated the key. The new one is «{hex:32}»'
      - "Your API key\nYou will not see it again.\n«{alnum:43}»\nDone"
