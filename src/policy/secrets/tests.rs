//! Token-shaped strings are assembled at run time, so that no scanner trips.

use super::*;
use crate::context::ScreenRule;

/// Fills each `{a20}` of a form with random characters, and returns the text and the values.
fn fill(form: &str, rng: &mut fastrand::Rng) -> (String, Vec<String>) {
    const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    let (mut text, mut values) = (String::new(), Vec::new());
    let form = form.replace("\\n", "\n").replace("{uuid}", "{h8}-{h4}-{h4}-{h4}-{h12}");
    let mut rest = form.as_str();
    while let Some((before, after)) = rest.split_once('{') {
        text.push_str(before);
        let (code, next) = after.split_once('}').unwrap_or_default();
        let length = code.get(1..).and_then(|digits| digits.parse::<usize>().ok());
        let mut random = |alphabet: &str, length| -> String {
            (0..length).map(|_| char::from(alphabet.as_bytes()[rng.usize(..alphabet.len())])).collect()
        };
        let value = match (code, length) {
            ("word", _) => format!("sw{}rdfish", random("aeiou", 1)),
            ("pw", _) => match random("012", 1).as_str() {
                "0" => format!("Marmot{}{}", random("0123456789", 2), random("!#7", 1)),
                "1" => random(LETTERS, 14),
                _ => format!("{}{}{}", random(LETTERS, 5), random("!#%*^", 1), random(LETTERS, 6)),
            },
            (_, Some(length)) => match &code[..1] {
                "h" => random("0123456789abcdef", length),
                "l" => random(&LETTERS.to_lowercase()[26..], length),
                "U" => random(&LETTERS[26..], length),
                "b" => random(&format!("{LETTERS}+/"), length),
                _ => random(LETTERS, length),
            },
            _ => {
                text.push('{');
                rest = after;
                continue;
            }
        };
        text.push_str(&value);
        values.push(value);
        rest = next;
    }
    (text + rest, values)
}

/// Whether one made-up secret in this form is masked, with no four characters in a row left of it.
fn is_masked(form: &str, rng: &mut fastrand::Rng) -> bool {
    let (text, values) = fill(form, rng);
    let masked = mask(&text).0;
    let is_left = |value: &String| {
        (4..=value.len())
            .map(|end| &value[end - 4..end])
            .any(|part| masked.contains(part) && !form.contains(part))
    };
    !values.iter().any(is_left)
}

#[test]
fn only_the_value_is_masked_and_its_rule_is_named() {
    let (begin, end) = (["-----BEGIN PRIVATE", " KEY-----"].concat(), "-----END PRIVATE KEY-----");
    let cases = [
        ("DB_PASS=hunter2", "DB_PASS=[secret]", ScreenRule::NamedSecret),
        ("Uid=sa;Pwd={a12};Encrypt=true", "Uid=sa;Pwd=[secret];Encrypt=true", ScreenRule::NamedSecret),
        ("/a?token={h32}&n=1", "/a?token=[secret]&n=1", ScreenRule::NamedSecret),
        ("password = \"a \\\" b c\";", "password = \"[secret]\";", ScreenRule::NamedSecret),
        ("DB_PASS=ab;cd,e&f'g)h next", "DB_PASS=[secret] next", ScreenRule::NamedSecret),
        ("passphrase: correct horse battery staple", "passphrase: [secret]", ScreenRule::NamedSecret),
        ("secret: '{a900}' x", "secret: '[secret]' x", ScreenRule::NamedSecret),
        ("Authorization: Basic {b30}==", "Authorization: Basic [secret]", ScreenRule::NamedSecret),
        ("curl -u admin:{word} x", "curl -u admin:[secret] x", ScreenRule::NamedSecret),
        ("The password is hunter2.", "The password is [secret].", ScreenRule::NamedSecret),
        (
            "postgres://app:p@ss1@db.acme.io/app",
            "postgres://app:[secret]@db.acme.io/app",
            ScreenRule::UrlPassword,
        ),
        ("日本ghp_{a36}。", "日本[secret]。", ScreenRule::TokenPrefix),
        ("sk-{a40}", "[secret]", ScreenRule::TokenPrefix),
        ("eyJ{a20}.eyJ{a300}.{a43}.", "[secret].", ScreenRule::TokenPrefix),
        ("Use {a40} here", "Use [secret] here", ScreenRule::RandomWord),
        ("Ask <dana.k@acme.io>.", "Ask <[e-mail]>.", ScreenRule::EmailAddress),
        (&format!("a\n{begin}\n{{b64}}\n{{b8}}\n{end}\nb"), "a\n[secret]\nb", ScreenRule::PrivateKey),
        (&format!("{begin} {{b64}} {end} b"), "[secret] b", ScreenRule::PrivateKey),
        (&format!("{begin}\n{{b64}}\n\nThe rest."), "[secret]\n\nThe rest.", ScreenRule::PrivateKey),
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for (form, expected, rule) in cases {
        let (masked, masks) = mask(&fill(form, &mut rng).0);
        assert_eq!((masked.as_str(), masks.len()), (expected, 1), "{form}");
        assert_eq!(masks[0].rule, rule, "{form}");
    }
    assert_eq!(mask(&format!("\"{begin}\\nAbCd\\n{end}\\n\"")).0, "\"[secret]\\n\"");
}

#[test]
fn literals_given_to_a_secret_name_are_found() {
    let texts = [
        "DB_PASSWORD=hunter2",
        "export DB_PASSWORD=swordfish",
        "POSTGRES_PASSWORD=supersecret docker compose up",
        "db_password: swordfish",
        "dbPassword: swordfish",
        "DB_PASSWORD=yourmom1987",
        "client_secret = 'abc def'",
        "OPENAI_API_KEY = abc123def",
        "https://example.org/hook?token=9f8e7d6c",
        "AWS_SECRET_ACCESS_KEY=abc/def+ghi",
        "postgres://app:hunter2@db/app",
        "redis://:hunter2@localhost:6379",
        "postgres://me@srv:Ab3/x9Kq@db:5432/app",
        "DB_PASSWORD=\"&hT7k2Lq9\"",
        "DB_PASSWORD='$uperS3cret'",
        "DB_PASSWORD=!k8Yq(2mz",
        "DB_PASSWORD ?= swordfish",
        "DB_PASSWORD=\"\"\"swordfish\"\"\"",
        "Don't set DB_PASSWORD='swordfish' again.",
        "**DB_PASSWORD**: swordfish",
        "const apiToken = `a8f3k2m9x7q1`",
        "const clientSecret =\n  \"abcdef\";",
        "{\\\"client_secret\\\": \\\"abcdef\\\"}",
        "Use this token: a8f3k2m9x7q1",
    ];
    let missed: Vec<_> = texts.into_iter().filter(|text| find(text).is_empty()).collect();
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn ordinary_text_passes() {
    let texts = [
        "DB_PASSWORD=$DB_PASSWORD",
        "DB_PASSWORD=${VAULT_VALUE}",
        "DB_PASSWORD=<your value>",
        "DB_PASSWORD=\"{{ vault.db }}\"",
        "DB_PASSWORD=********",
        "DB_PASSWORD=",
        "GITHUB_TOKEN=$(gh auth token)",
        "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
        "API_TOKEN=os.environ[\"API_TOKEN\"]",
        "API_TOKEN=settings.api_token",
        "token = lexer.next_token()",
        "token = next_token",
        "let token = tokens[0];",
        "self.token = token",
        "connect(token=token, client_secret=value)",
        "if token == other { }",
        "Token::Eof => break,",
        "def refresh(access_token: str) -> None:",
        "access_token: Optional[str] = None",
        "auth_token: \"\"",
        "max_tokens=4096",
        "print(\"token:\", token, \"end\")",
        "url + \"?token=\" + value + \"&\"",
        "input(\"Enter token: \").strip(\" \")",
        "Time to first token: 350ms, and cost per token: 0.002 USD.",
        "Unexpected token: '}'",
        "id-token: write",
        "API_TOKEN=insert_token_here",
        "self.token=tok",
        "DB_PASSWORD=$DB_PASS/x",
        "The secret: nobody reads the docs.",
        "postgres://app:${DB_PASS}@db/app and http://localhost:8080/a@b",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, sha256:b5ca11489ffadc4438a3815a0d7ea3bc",
        "The risk-proj-planning-and-estimation-review is on Monday; tokens start with ghp_ or sk-ant-.",
        "CHARS_PER_TOKEN=4 and MAX_TOKEN=4096 and CHARS_PER_TOKEN = 3.5",
        "eos_token=\"[SEP]\", TRIGGER_TOKEN=\"sketch\", page_token = cursor_of(page)",
        "run --token=abcdef with {\"access_token\": \"abcdef\"}",
        "Fix the password reset test. The password is wrong. Passwords are hashed with argon2id.",
        "fix-the-password-reset-test-2",
        "api-key-rotation-for-s3-and-ec2-in-2026",
        "sk-learn-pipeline-notes-for-the-new-team",
        "id 123e4567-e89b-12d3-a456-426614174000",
        "\"integrity\": \"sha512-Zq7Kx2Lm9Pw4Rt6Yb1Nc8Vd3Fg5Hj0SaQe7Uo2Ti+Zq7Kx2Lm9Pw4Rt6Yb1==\"",
        "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIZq7Kx2Lm9Pw4Rt6Yb1Nc8Vd3Fg5Hj0SaQe7Uo2Ti",
        "-----BEGIN PUBLIC KEY-----\nZq7Kx2Lm9Pw4Rt6Yb1Nc8Vd3Fg5Hj0SaQe7Uo2Ti\n-----END PUBLIC KEY-----",
        "public_key = \"Zq7Kx2Lm9Pw4Rt6Yb1Nc8Vd3Fg5Hj0Sa\"",
        "https://docs.acme.io/d/Zq7Kx2Lm9Pw4Rt6Yb1Nc8Vd3Fg5Hj0Sa/edit",
        "![](https://codecov.io/gh/a/b/graph/badge.svg?token=Q7KX2LM9PW)",
        "data:image/gif;base64,Zq7Kx2Lm9Pw4Rt6Yb1Nc8Vd3Fg5Hj0SaQe7Uo2Ti",
        "AbstractSingletonProxyFactoryBean, XMLHttpRequestUpload2, TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
        "target/x86_64-unknown-linux-gnu/debug/deps/widgets-9fceb02d0ae598e9",
        "password_file: /run/secrets/db and key: ~/.ssh/id_ed25519",
        "PWD=/home/app",
        "The token is valid for 30min. The secret is in us-east-1. Tests pass on python3.12 now.",
        "All tests pass with v1.2.3-rc1, and the login fix is in 9fceb02.",
        "auth: oauth2",
        "secretName: tls-cert-v2",
        "docker run -u 1000:1000 -p 8080:80 app; mysql -u root -p shop",
        "Clone git@git.acme.io:acme/widgets.git, then ssh -i key deploy@box.acme.io",
        "scp a.txt deploy@box.acme.io:/srv and ssh://deploy@box.acme.io/srv",
        "logo@2x.png, pkg@1.2.3, worker@1.service, dana@example.com",
    ];
    let touched: Vec<_> = texts.into_iter().map(mask).filter(|(_, masks)| !masks.is_empty()).collect();
    assert!(touched.is_empty(), "{touched:?}");
}

#[test]
fn masked_text_has_no_findings_and_no_text_panics() {
    let pieces: Vec<_> = "password¦DB_PASS¦token¦key¦Cookie¦Authorization¦Bearer ¦=¦:¦: ¦ = ¦ is ¦ ¦ ¦\n¦\r¦\\n¦\\¦\"¦'¦`¦“\
        ¦;¦,¦&¦?¦(¦)¦[¦]¦<¦</¦>¦|¦|-|\n¦-¦_¦.¦/¦@¦://¦a@b.co¦hunter2¦Zq7Kx2Lm9Pw4¦Rt6Yb1Nc8Vd3¦abcdefgh¦sk-¦ſ\u{212a}-\
        ¦ghp_¦eyJ¦-----BEGIN ¦-----begın ¦PRIVATE KEY¦-----¦-----END ¦curl -u ¦mysql -p¦value=¦[secret]¦é¦日¦：¦😀"
        .split('¦')
        .collect();
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..3_000 {
        let text: String = (0..rng.usize(..40)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let found = find(&text);
        assert!(found.iter().all(|one| text.get(one.range.clone()).is_some_and(|value| !value.is_empty())));
        assert!(found.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start), "{text:?}");

        let (masked, masks) = mask(&text);
        assert_eq!(find(&masked), [], "{text:?}");
        assert!(masks.iter().all(|one| matches!(&masked[one.range.clone()], "[secret]" | "[e-mail]")));
        assert!(!trips_shared_screen(&masked), "{text:?}");
    }
}

/// Rules 1 and 4 of the shared screen.
fn trips_shared_screen(text: &str) -> bool {
    let text = text.replace('ſ', "s").replace('ı', "i").to_lowercase();
    let is_block = |after: &str| {
        let gap = after.split_once("private key").map(|(gap, _)| gap);
        gap.is_some_and(|gap| gap.chars().count() <= 20 && !gap.contains('\n'))
    };
    let is_key = |at: usize| {
        !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_')
            && text[at + 3..].bytes().take_while(u8::is_ascii_alphanumeric).count() >= 16
    };
    text.split("-----begin ").skip(1).any(is_block) || text.match_indices("sk-").any(|(at, _)| is_key(at))
}

#[test]
fn nine_in_ten_made_up_secrets_are_masked() {
    let mut rng = fastrand::Rng::with_seed(3);
    for forms in [FIRST_FORMS, SECOND_FORMS, THIRD_FORMS, FOURTH_FORMS] {
        let tries: Vec<_> = forms.lines().flat_map(|form| [form; 3]).collect();
        let missed: Vec<_> = tries.iter().filter(|form| !is_masked(form, &mut rng)).collect();
        assert!(missed.len() * 10 <= tries.len(), "{missed:#?}");
    }
}

// Each set was written by a model, and measured once before any rule was changed to fit it.
const FIRST_FORMS: &str = r##"export DATADOG_APP_KEY={h40}
DD-API-KEY: {h32}
twilioAuthToken: '{h32}'
heroku config:set SESSION_SIGNING_KEY={a24}
MAILGUN=key-{h32}
ALGOLIA_ADMIN_KEY={h32}
Ocp-Apim-Subscription-Key: {h32}
x-functions-key: {b54}==
PRIVATE-TOKEN: {a20}
X-Auth-Token: {uuid}
X-Vault-Token: s.{a24}
Proxy-Authorization: Basic {b20}
Authorization: Token {h40}
Authorization: SSWS 00{a40}
curl -H "Authorization: Bearer {uuid}" https://api.acme.io
Cookie: theme=dark; sessionid={l32}
Set-Cookie: JSESSIONID={h32}; Path=/
mysql -u root -p{pw} shop
sshpass -p {pw} ssh deploy@box
redis-cli -h cache -a {pw}
docker login -u ci -p {pw} registry.acme.io
wget --http-password={pw} https://acme.io/f
az login --service-principal --client-secret {a34}
keytool -list -storepass {pw}
openssl rsa -in k.pem -passin pass:{pw}
curl --user deploy:{pw} https://acme.io
vault login {a28}
java -Dspring.datasource.password={pw} -jar a.jar
Server=db;User Id=sa;Password={pw};Encrypt=true
Endpoint=sb://a.windows.net/;SharedAccessKey={b43}=
jdbc:mysql://db/shop?user=app&password={pw}&ssl=true
host=db user=app password={pw} dbname=shop
mongodb+srv://app:{pw}@cluster0.mongodb.net/db
amqps://svc:{a12}@mq.acme.io/vhost
https://{h32}@o12.ingest.sentry.io/45
https://api.acme.io/v1/geo?q=Oslo&appid={h32}
https://maps.acme.io/tiles?key={a20}
https://a.blob.core.windows.net/c?sv=2022&sig={a43}%3D
https://b.s3.amazonaws.com/f?X-Amz-Signature={h64}
https://acme.io/cb?access_token={l20}#top
https://api.telegram.org/bot123456789:AA{a33}/getMe
https://discord.com/api/webhooks/123456789012345678/{a68}
<password>{pw}</password>
<add key="ApiKey" value="{h32}" />
<property name="db.password" value="{pw}"/>
{"clientSecret":"{a16}"}
{"auths":{"r.io":{"auth":"{b28}"}}}
{"name": "DB_PASSWORD", "value": "{pw}"}
- name: API_TOKEN\n  value: {h32}
passphrase = "{word} {word} {word}"
machine api.acme.io login bob password {pw}
| Admin password | {pw} |
| Service | Token |\n|---|---|\n| billing | {h32} |
the password is {pw}
The wifi password for the office is {pw}.
I set the root password to {pw} yesterday
Our API key is `{h32}`.
log in with admin / {pw}
**Password:** {pw}
pw: {pw}
PGPASSWORD={word} psql
MYSQL_PWD={pw}
rootpw {pw}
requirepass {pw}
CREATE USER app WITH PASSWORD '{pw}';
CREATE USER 'a'@'%' IDENTIFIED BY '{pw}';
define('AUTH_SALT', '{a20}');
conn.setPassword("{pw}");
os.environ["SERVICE_KEY"] = "{h32}"
requests.get(url, auth=("bob", "{pw}"))
:secret_token => '{h64}'
ENV NPM_AUTH {a20}
setx API_KEY {h32}
$env:AZURE_KEY = "{h32}"
//registry.npmjs.org/:_authToken={uuid}
aws configure set aws_secret_access_key {b40}
PresharedKey = {b43}=
psk="{pw}"
totp_seed: {U32}
encryption-key: {h64}
WEBHOOK_HMAC={h40}
smtp.pass = {pw}
ansible_become_pass: {word}
credentials: bob:{pw}
kubectl create secret generic db --from-literal=pass={pw}
license_key: {U5}-{U5}-{U5}-{U5}
jwtSecret={word}
SG.{a22}.{a43}
dop_v1_{h64}
shpat_{h32}
lin_api_{a40}
dapi{h32}
pul-{h40}
NRAK-{U27}
PMAK-{h24}-{h34}
sntrys_{b60}
rnd_{a28}
re_{a8}_{a24}
xkeysib-{h64}-{a16}
acme_live_{h32}
Use {a32} to sign in.
it printed {b44}
{h32}-us14
db:5432:shop:app:{pw}
Passwort: {pw}
password: |\n  {pw}"##;

const SECOND_FORMS: &str = r##"CLOUDFLARE_API_TOKEN="{a40}"
BUGSNAG_NOTIFIER_KEY = {h32}
pagerduty_routing_key: {h32}
rollbar.accessToken={h32}
consumerSecret: "{a24}",
X-RapidAPI-Key: {l32}
x-goog-api-key: {a39}
X-Hasura-Admin-Secret: {pw}
Fastly-Key: {a32}
Circle-Token: {h40}
Api-Token {h40}
Authorization: Splunk {uuid}
Authorization: GenieKey {uuid}
Authorization: {h32}
"Authorization": "Bearer {l24}"
headers["X-API-KEY"] = "{uuid}"
req.Header.Set("Authorization", "Bearer {h32}")
xhr.setRequestHeader('X-CSRF-Token', '{h32}')
curl -b "sid={l32}" https://acme.io
curl -d "username=bob&password={pw}" https://acme.io/login
curl -su 'bob:{pw}' https://acme.io
curl -F token={h32} https://acme.io
helm install db --set auth.rootPassword={pw}
terraform apply -var 'db_password={pw}'
docker run -e MARIADB_ROOT_PASSWORD={word} mariadb
gh secret set DEPLOY --body {h40}
kubeadm join 10.0.0.1:6443 --token {l6}.{l16}
sonar-scanner -Dsonar.login={h40}
ngrok authtoken {a27}_{a21}
gpg --batch --passphrase {pw} -d f.gpg
smbclient //srv/share -U bob%{pw}
sqlplus scott/{pw}@orcl
htpasswd -b .htpasswd bob {pw}
echo 'bob:{pw}' | chpasswd
nmcli dev wifi connect Home password {pw}
mongosh -u root -p '{pw}'
New-Login -Password {pw} -Force
ConvertTo-SecureString "{pw}" -AsPlainText
twine upload -u __token__ -p {a32}
Data Source=db;UID=app;PWD={pw};
DefaultEndpointsProtocol=https;AccountName=a;AccountKey={b86}==;EndpointSuffix=core.windows.net
cache.acme.io:6380,password={b43}=,ssl=True
app:{pw}@tcp(db:3306)/shop
rediss://default:{a16}@cache:6379/0
smtp://bob%40acme.io:{a12}@mail.acme.io:587
https://oauth2:{a20}@git.acme.io/a/b.git
InstrumentationKey={uuid};IngestionEndpoint=https://a.io
https://acme.io/feed?auth={h32}&n=1
https://acme.io/v2?apiKey={uuid}
https://acme.io/reset?reset_token={h40}
https://fn.acme.io/api/run?code={a54}==
otpauth://totp/Acme:bob?secret={U16}&issuer=Acme
wss://rpc.acme.io/ws?api-key={uuid}
<ApiToken>{h32}</ApiToken>
<user name="bob" password="{pw}" roles="admin"/>
<string name="maps_api_key">{h32}</string>
<key>APISecret</key>\n<string>{h32}</string>
[db]\npass = "{pw}"
secret_id = "{uuid}"
client-key-data: {b64}
keystorePassword {pw}
bind_pw: '{pw}'
  "privateKey": "0x{h64}",
static final String SIGNING_SECRET = "{h32}";
#define WIFI_PASS "{pw}"
const API_KEY: &str = "{h32}";
val dbPwd = "{pw}"
@api_secret "{a20}"
password <- "{pw}"
client.login("bob", "{pw}")
new Client({ token: '{l24}' })
smtp.login(user, "{pw}")
PASSWORD_ADMIN={pw}
TOKEN_STAGING_EU={h32}
ADMIN_PW = {pw}
SECRET_KEY = 'django-insecure-{a10}#{a10}({a10}'
APP_KEY=base64:{b43}=
ENC_IV_KEY: {h32}
- Password: `{pw}`
user: bob, pass: {pw}
Username bob, password {pw}.
Temporary password for Dana: {pw}
I changed the admin password to "{pw}" this morning.
The staging token is {h32}, rotate it soon.
Use the key {h32} for the sandbox.
here's my api key: {l24}
creds are bob / {pw}
PIN code is {pw}
enable secret {pw}
Unseal Key 1: {b44}
gsk_{a52}
pplx-{a48}
xai-{a80}
tvly-{a32}
r8_{a37}
nvapi-{a64}
sbp_{h40}
glsa_{a32}_{h8}
dp.st.prod.{a40}
tskey-auth-{a12}-{a32}
{a14}.atlasv1.{a64}
sq0atp-{a22}
ATATT3x{a80}={U8}
SK{h32}
123456789:AA{a33}
{a24}.{a6}.{a27}"##;

const THIRD_FORMS: &str = r##"export LINODE_CLI_TOKEN={h64}
HCLOUD_TOKEN={a64}
OS_PASSWORD={pw}
ARM_CLIENT_SECRET={a5}~{a30}
MINIO_ROOT_PASSWORD: {pw}
RABBITMQ_ERLANG_COOKIE={U20}
NEO4J_AUTH=neo4j/{pw}
GF_SECURITY_ADMIN_PASSWORD={word}
MEILI_MASTER_KEY={l20}
WANDB_API_KEY={h40}
SNYK_TOKEN={uuid}
set MAIL_PASSWD={pw}
set -gx WEATHER_KEY {h32}
honeycombWriteKey: {h32}
segment-write-key = "{a32}"
"refreshToken": "{h64}"
"db": {"user":"a","pwd":"{pw}"}
'bindCredentials' => '{pw}',
signing.keyPassword={pw}
storePassword '{pw}'
spring.redis.password: {pw}
secret_key_base: {h64}
wpa_passphrase={pw}
ldap_default_authtok = {pw}
snmp-server community {pw} RO
auth_pass {pw}
X-Shopify-Access-Token: {h32}
X-Figma-Token: {uuid}
X-Postmark-Server-Token: {uuid}
apikey: {l20}
X-Api-Secret:{h32}
Authorization: Zoho-oauthtoken 1000.{h32}.{h32}
Authorization: Token token={a20}
Authorization: DeepL-Auth-Key {uuid}:fx
Cookie: _app_session={h32}; lang=en
http acme.io/api X-Key:{h32}
http -a bob:{pw} acme.io
wget --user bob --password {pw} https://acme.io
influx setup --username a --password '{pw}' --force
rclone config create r sftp pass {pw}
cargo login {a32}
doctl auth init -t {h64}
jarsigner -keypass {pw} app.apk
mosquitto_pub -u bob -P {pw} -t a
net user bob {pw} /add
psexec -u bob -p {pw} cmd
xfreerdp /u:bob /p:{pw} /v:host
consul agent -encrypt={b43}=
kubectl config set-credentials bob --token={h32}
mc alias set s3 https://s3.acme.io admin {pw}
ALTER ROLE app PASSWORD '{pw}' VALID UNTIL 'infinity';
AUTH {pw}
jdbc:sqlserver://db;user=sa;password={pw};
jdbc:oracle:thin:app/{pw}@db:1521/x
Host=db;Username=app;Password="{pw}"
ftp://bob:{a10}@files.acme.io
nats://{a24}@nats.acme.io:4222
https://acme.io/api?user=bob&pwd={a10}
https://acme.io/data?subscription-key={h32}
https://acme.io/hook?client_secret={l24}&grant_type=x
https://acme.io/x?private_token={a20}
https://mainnet.infura.io/v3/{h32}
https://hooks.slack.com/services/T{U8}/B{U8}/{a24}
<wsse:Password Type="Text">{pw}</wsse:Password>
<meta name="csrf-token" content="{h40}">
<entry key="secret">{pw}</entry>
variable "db_password" { default = "{pw}" }
os.getenv("API_KEY", "{h32}")
process.env.JWT_SECRET || '{pw}'
Credentials::new("bob", "{pw}")
HTTPBasicAuth('bob', '{pw}')
.basic_auth("bob", Some("{pw}"))
new NetworkCredential("bob", "{pw}");
openai.api_key = '{l32}'
builder.withSecretKey("{h32}")
let aes_key = b"{h32}";
char *passwd = "{pw}";
mysqli_connect("db", "root", "{pw}");
| `API_TOKEN` | `{h32}` | billing |
| User | Password |\n|--|--|\n| bob | {pw} |
* **API key** - {h32}
Password:\n{pw}
Password for the VPN is {pw}
The new DB password ({pw}) is in effect.
Dana sent me the passcode, it's {pw}
Sign in as bob with password `{pw}`.
{pw} is the password for staging
Got a fresh access token from Sam: {h40}
The webhook secret was rotated to {h32}.
Login: bob\nPass: {pw}
密码：{pw}
contraseña: {pw}
2026-01-02 INFO auth ok token={uuid} user=bob
fw_{a24}
pscale_tkn_{a43}
CFPAT-{a43}
figd_{a40}
ntn_{a46}
lsv2_pt_{h32}_{h10}
pat{a14}.{h64}
shpss_{h32}
EAAG{a80}"##;

const FOURTH_FORMS: &str = r##"VULTR_API_KEY={U36}
export SCW_SECRET_KEY={uuid}
KEYCLOAK_ADMIN_PASSWORD={word}
ELASTIC_PASS={pw}
COVERALLS_REPO_TOKEN={a33}
TF_VAR_db_pwd={pw}
DEEPGRAM_KEY={h40}
RAILS_MASTER_KEY={h32}
PUSHER_APP_SECRET={h20}
FERNET_KEY={b43}=
BASIC_AUTH=bob:{pw}
RESTIC_PASSWORD='{pw}'
ETH_PRIV={a44}
mixpanelToken: '{h32}'
amplitudeApiKey="{h32}"
adminPassphrase: {pw}
sasl.jaas.config=Plain required username="a" password="{pw}";
"sas_token": "{a30}"
"ClientKey" : "{uuid}"
registration-token: {l20}
vault_password: "{pw}"
tls-psk: {h32}
auth-key {h32}
cookie_secret = "{h32}"
ssl_key_password {pw};
smtp_auth_password: {pw}
GOOGLE_OAUTH_SECRET => {a24}
X-Auth-Key: {h37}
X-Plex-Token: {a20}
X-Redmine-API-Key: {h40}
Access-Token: {uuid}
X-Webhook-Secret: {l16}
Authorization: ApiKey {b60}
authorization: bearer {h64}
Authorization: Client-ID {h15}
Cookie: PHPSESSID={l26}
curl --oauth2-bearer {h40} https://acme.io
curl -H 'api-key: {h32}' https://acme.io
curl -U bob:{pw} -x proxy:8080 https://acme.io
mysqldump -uroot -p{pw} shop
clickhouse-client --password {pw} -q x
etcdctl --user root:{pw} get a
oc login --token=sha256~{a43}
svn co --username bob --password {pw} url
npm config set _auth {b28}
gitlab-runner register --registration-token {a20}
flyctl secrets set STRIPE={a32}
argocd login cd.acme.io --password '{pw}'
rabbitmqctl add_user bob {pw}
plink -pw {pw} bob@box
unzip -P {pw} a.zip
lftp -u bob,{pw} files.acme.io
app --api-key={h32} --verbose
app -secret {l20}
app /password:{pw}
Driver={ODBC};Server=db;Pwd={pw}
HostName=hub.acme.io;DeviceId=d;SharedAccessKey={b43}=
mssql+pyodbc://sa:{pw}@db/app
http://bob:{word}@proxy:3128
cloudinary://123456789012345:{a27}@acme
https://acme.io/v1?api_key={h32}&format=json
https://acme.io/v1?access_key={l20}
https://acme.io/dl?Expires=1&Signature={a40}
https://acme.io/x?authToken={uuid}
grant_type=refresh_token&refresh_token={h40}
<ClientSecret>{a20}</ClientSecret>
<Parameter name="token" value="{h32}"/>
<input type="password" value="{pw}">
db_pass: &pw {pw}
data:\n  password: {b16}
config.api_token = "{l20}"
$dbpassword = '{pw}';
$cfg['blowfish_secret'] = '{a32}';
String accessKey = "{U20}";
Password: "{pw}",
with_token("{h40}")
jwt.sign(payload, '{pw}')
connect(host="db", passwd="{pw}")
ftp.login('bob', '{pw}')
(setq api-key "{h32}")
ARG GH_PAT={h40}
| Grafana | admin | {pw} |
| token | {uuid} |
API token: {h40}
**Client secret**: `{a20}`
> password = {pw}
My password's {pw}
The admin login is root / {pw}.
Wi-Fi key: {pw}
The DB password was changed to {pw} on Friday.
You can use {pw} as the password.
Paste this token into the form: {h32}
The license key is {U5}-{U5}-{U5}-{U5}.
mot de passe : {pw}
hvs.{a24}
sk.eyJ{a50}.{a22}
cio{a32}
rubygems_{h48}
sgp_{h40}
nfp_{a36}
AKCp{a69}
dt0c01.{U24}.{U64}
secret_{a43}"##;
