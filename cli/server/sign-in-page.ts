interface SignInPage {
  nonce: string;
  /** One of the server's own sentences. Nothing from a request is written into this page. */
  error?: string;
  needsHttps?: boolean;
  hasLink?: boolean;
}

/** Stands on its own, without script, so that no request from a stranger has to reach Next. */
export function signInPage({ nonce, error, needsHttps, hasLink }: SignInPage): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sign in · Egresscope</title>
<link rel="icon" href="data:,">
<style nonce="${nonce}">${STYLE}</style>
</head>
<body>
<main>
<h1>Sign in to Egresscope</h1>
${needsHttps ? NEEDS_HTTPS : form(error) + (hasLink ? USE_THE_LINK : ASK_FOR_A_TOKEN)}
</main>
</body>
</html>
`;
}

function form(error: string | undefined): string {
  const invalid = error ? ' aria-invalid="true" aria-describedby="error"' : "";
  return `<form method="post">
<label for="token">Access token</label>
<input id="token" name="token" type="password" autocomplete="current-password" required autofocus${invalid}>
${error ? `<p id="error" role="alert">${error}</p>` : ""}
<button>Sign in</button>
</form>
`;
}

const USE_THE_LINK = "<p>Open the link that <code>egresscope serve</code> printed when it started, or paste it above.</p>";
const ASK_FOR_A_TOKEN = "<p>No token? Whoever runs this server makes one with <code>egresscope token create NAME</code>.</p>";

const NEEDS_HTTPS = `<p>Signing in needs HTTPS, because a token sent over plain HTTP can be read on the network.</p>
<p>Put the dashboard behind a reverse proxy with TLS and set <code>server.public_url</code>, or reach it through an SSH tunnel.</p>`;

const STYLE = `
:root { color-scheme: light dark; font: 14px/1.5 system-ui, "Segoe UI", Roboto, "Liberation Sans", sans-serif; }
* { box-sizing: border-box; }
body { display: grid; place-items: center; min-height: 90vh; margin: 0; padding: 16px;
  background: light-dark(#f7f7f9, #0f1014); color: light-dark(#191a21, #e9eaf0); }
main { width: 100%; max-width: 380px; padding: 28px; border-radius: 10px;
  background: light-dark(#fff, #17181e); border: 1px solid light-dark(#e4e5ea, #2a2c36); }
h1 { margin: 0 0 20px; font-size: 18px; font-weight: 600; }
label { display: block; margin-bottom: 6px; font-weight: 500; }
input, button { width: 100%; padding: 8px 10px; border-radius: 6px; font: inherit; }
input { border: 1px solid light-dark(#8b8b95, #6b6c76); background: transparent; color: inherit; }
button { margin-top: 14px; border: 0;
  background: light-dark(#4649c8, #a3a8ff); color: light-dark(#fff, #12132b); font-weight: 500; cursor: pointer; }
:focus-visible { outline: 2px solid light-dark(#4649c8, #a3a8ff); outline-offset: 1px; }
p { margin: 18px 0 0; font-size: 13px; color: light-dark(#5b5f6e, #a0a4b4); }
code { font: 12px ui-monospace, monospace; white-space: nowrap; }
#error { margin-top: 8px; color: light-dark(#b91c2c, #ff8f96); }
`;
