// An OpenID Connect provider on loopback, for the tests of single sign-on. It prints its URL, and ends with its standard input.
// Any login name and password sign in. PUT /groups/NAME sets an account's groups. A few names get a spoiled ID token.
import { createSign, generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import Provider from "oidc-provider";

const spoiled = {
  "wrong-nonce": { nonce: "of another sign-in" },
  "wrong-audience": { aud: "another client" },
  "wrong-issuer": { iss: "https://other.example" },
  expired: { exp: 1_000_000_000 },
  resigned: {}, // proves that the others fail for their claim, and not for their signature
};

const groups = new Map();
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;

const provider = new Provider(issuer, {
  clients: [{ client_id: "skillgraph", client_secret: "secret", redirect_uris: ["http://127.0.0.1/auth/callback"] }],
  jwks: { keys: [privateKey.export({ format: "jwk" })] },
  cookies: { keys: ["test"] },
  pkce: { required: () => true },
  claims: { profile: ["preferred_username"], groups: ["groups"] },
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({ sub, preferred_username: sub.replace(/@.*/, ""), groups: groups.get(sub) ?? [] }),
  }),
});
provider.Client.prototype.redirectUriAllowed = (uri) => /^http:\/\/127\.0\.0\.1:\d+\/auth\/callback$/.test(uri);

function spoil(token) {
  const [header, payload] = token.split(".");
  const claims = JSON.parse(Buffer.from(payload, "base64url"));
  if (!(claims.sub in spoiled)) return token;
  const signed = `${header}.${Buffer.from(JSON.stringify({ ...claims, ...spoiled[claims.sub] })).toString("base64url")}`;
  return `${signed}.${createSign("RSA-SHA256").update(signed).sign(privateKey, "base64url")}`;
}

provider.use(async (ctx, next) => {
  if (ctx.path.startsWith("/groups/")) {
    groups.set(ctx.path.slice("/groups/".length), await json(ctx.req));
    ctx.status = 204;
    return;
  }
  await next();
  if (ctx.body?.id_token) ctx.body.id_token = spoil(ctx.body.id_token);
});

server.on("request", provider.callback());
console.log(issuer);
process.stdin.on("end", () => process.exit()).resume();
