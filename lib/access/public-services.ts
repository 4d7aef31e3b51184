import type { ServiceCategory } from "./settings";

interface Listing {
  /** Services with several domains, or with a name that their domain does not give. */
  named: Record<string, string>;
  /** Services that go by their domain. */
  others: string;
}

/** Public services that let a stranger pass data in, out or on. An entry covers all hosts below it. */
export const PUBLIC_SERVICES: Record<ServiceCategory, Listing> = {
  tunnel: {
    named: {
      ngrok:
        "ngrok.io ngrok.app ngrok.dev ngrok-free.app ngrok-free.dev ngrok.pizza ngrok-agent.com tunnel.ngrok.com tunnel.us.ngrok.com tunnel.eu.ngrok.com",
      "Cloudflare Tunnel": "trycloudflare.com argotunnel.com cfargotunnel.com cftunnel.com",
      "localhost.run": "localhost.run lhr.life lhr.rocks lhrtunnel.link",
      localtunnel: "localtunnel.me loca.lt",
      Serveo: "serveo.net serveousercontent.com",
      Pinggy: "pinggy.io pinggy.link pinggy.online pinggy-free.link",
      "Microsoft dev tunnels": "devtunnels.ms tunnels.api.visualstudio.com",
      Tailscale: "ts.net controlplane.tailscale.com",
      zrok: "zrok.io",
      bore: "bore.pub",
      PageKite: "pagekite.me pagekite.net",
      LocalXpose: "localxpose.io loclx.io",
      Localtonet: "localtonet.com localto.net",
      Tunnelmole: "tunnelmole.net tunnelmole.com",
      Expose: "sharedwithexpose.com expose.dev",
      playit: "playit.gg ply.gg joinmc.link",
      Portmap: "portmap.io portmap.host",
      Loophole: "loophole.site loophole.cloud",
      Telebit: "telebit.io telebit.cloud",
      cpolar: "cpolar.io cpolar.cn cpolar.top cpolar.com",
      NATAPP: "natapp.cn natappfree.cc",
      jprq: "jprq.io jprq.live jprq.site",
      "Gradio share": "gradio.live",
      "remote.it": "remote.it rt3.io",
      SocketXP: "socketxp.com",
      "Tor gateway": "onion onion.ws onion.ly onion.pet tor2web.org",
    },
    others: `tunnelto.dev tunnel.pyjam.as srv.us tuns.sh ssi.sh tmate.io sshx.io upterm.dev uptermd.upterm.dev tty-share.com
      gsocket.io staqlab-tunnel.com tunnelin.com packetriot.com pktriot.net btunnel.in openport.io burrow.io burrow.link
      hrzn.run tunnl.gg instatunnel.my ultrahook.com webhookrelay.com holesail.io`,
  },
  paste: {
    named: {
      Pastebin: "pastebin.com",
      "GitHub Gist": "gist.github.com gist.githubusercontent.com",
      dpaste: "dpaste.com dpaste.org dpaste.de",
      Rentry: "rentry.co rentry.org",
      Hastebin: "hastebin.com hasteb.in hastebin.skyra.pw hst.sh",
      Telegraph: "telegra.ph graph.org",
      Ghostbin: "ghostbin.com ghostbin.co ghostbin.site",
      "Paste.ee": "paste.ee pastee.dev",
      JustPaste: "justpaste.it jpst.it",
    },
    others: `paste.rs ix.io sprunge.us termbin.com clbin.com bpa.st bpaste.net pastes.dev pastes.io paste.gg paste.mozilla.org
      paste.debian.net paste.ubuntu.com pastebin.ubuntu.com paste.centos.org paste.opensuse.org paste.opendev.org paste.sr.ht
      paste.c-net.org paste.sh paste2.org pastebin.pl pastebin.ai pastebin.fr pastie.org pastefy.app pastelink.net pasteio.com
      pastecode.io pastery.net pastetext.net paste.myst.rs paste.ofcode.org privatebin.net 0bin.net zerobin.net controlc.com
      textbin.net katb.in nekobin.com spaceb.in mystb.in sourceb.in snippet.host p.ip.fi vpaste.net cl1p.net dontpad.com
      notepad.pw anotepad.com shrib.com note.ms notes.io textdb.dev textdb.online txt.fyi write.as privnote.com
      onetimesecret.com codeshare.io codepad.org ideone.com hackmd.io cryptpad.fr pad.riseup.net etherpad.wikimedia.org
      board.net yopad.eu mclo.gs bytebin.lucko.me`,
  },
  request_catcher: {
    named: {
      "Webhook.site": "webhook.site emailhook.site dnshook.site",
      RequestBin: "requestbin.com requestbin.net requestb.in requestbin.io",
      Pipedream: "pipedream.net",
      Beeceptor: "beeceptor.com",
      "Burp Collaborator": "burpcollaborator.net oastify.com",
      Interactsh: "interact.sh interactsh.com oast.pro oast.live oast.site oast.online oast.fun oast.me",
      Canarytokens: "canarytokens.com canarytokens.org",
      Hookdeck: "hkdk.events",
      Hookbin: "hookbin.com hookb.in",
      "Svix Play": "play.svix.com",
      "Request Baskets": "rbaskets.in",
      "Post Test Server": "ptsv2.com ptsv3.com posttestserver.dev",
    },
    others: `requestcatcher.com requestinspector.com requestrepo.com postb.in mockbin.org mockbin.io smee.io webhook.cool
      webhook-test.com webhooktest.net webhookinbox.com typedwebhook.tools httpdump.app httpdump.io putsreq.com dnslog.cn
      ceye.io dnsbin.zhack.ca xss.ht pingb.in`,
  },
  shortener: {
    named: { Bitly: "bit.ly bitly.com j.mp api-ssl.bitly.com", TinyURL: "tinyurl.com tiny.one", Rebrandly: "rebrand.ly rb.gy" },
    others: `is.gd v.gd da.gd t.ly cutt.ly tiny.cc ow.ly buff.ly goo.gl shorturl.at short.io short.gy s.id clck.ru u.to x.gd
      kutt.it dub.sh spoo.me ulvis.net cleanuri.com shrtco.de chilp.it 1pt.co tny.im bl.ink soo.gd surl.li goo.su t2m.io adf.ly
      ouo.io bit.do urlz.fr lstu.fr 2.gp`,
  },
  relay: {
    named: {
      "Jina Reader": "r.jina.ai",
      AllOrigins: "allorigins.win allorigins.hexlet.app",
      "CORS Anywhere": "cors-anywhere.herokuapp.com cors-anywhere.com",
      CodeTabs: "api.codetabs.com",
      "Google Translate": "translate.goog translate.googleusercontent.com",
      "Google cache": "webcache.googleusercontent.com",
      "Wayback Machine": "web.archive.org",
      "archive.today": "archive.today archive.ph archive.is archive.li archive.md archive.vn archive.fo",
      "Arquivo.pt": "arquivo.pt",
      wsrv: "wsrv.nl images.weserv.nl",
      CroxyProxy: "croxyproxy.com croxyproxy.rocks croxy.network",
    },
    others: `corsproxy.io corsproxy.org cors.sh cors.lol cors.eu.org corsfix.com cors.isomorphic-git.org cors.bridged.cc
      test.cors.workers.dev thingproxy.freeboard.io crossorigin.me whateverorigin.org anyorigin.com everyorigin.jwvbremen.nl
      yacdn.org jsonp.afeld.me markdown.new md.dhr.wtf pure.md into.md urltomarkdown.herokuapp.com md.succ.ai txtify.it
      12ft.io 1ft.io removepaywall.com smry.ai freedium.cfd proxysite.com hidemyass-freeproxy.com kproxy.com 4everproxy.com
      api.microlink.io image.thum.io api.scraperapi.com app.scrapingbee.com api.zenrows.com api.scrapingant.com api.scrape.do
      jqp.vercel.app`,
  },
  file_drop: {
    named: { Catbox: "catbox.moe", WeTransfer: "wetransfer.com we.tl", MEGA: "mega.nz mega.io" },
    others: `transfer.sh 0x0.st x0.at envs.sh file.io gofile.io tmpfiles.org temp.sh bashupload.com filebin.net uguu.se oshi.at
      pixeldrain.com anonfiles.com ufile.io keep.sh wormhole.app send.vis.ee ppng.io filetransfer.io easyupload.io
      krakenfiles.com sendspace.com dropmefiles.com`,
  },
  key_value: {
    named: {
      CounterAPI: "counterapi.dev counterapi.com",
      Abacus: "abacus.jasoncameron.dev",
      dweet: "dweet.io dweet.cc dweetr.io",
    },
    others: `countapi.xyz countapi.mileshilliard.com keyval.org keyvalue.immanuel.co keyvalue.xyz kvdb.io kvstore.io jsonbin.io
      jsonblob.com npoint.io jsonstorage.net jsonbox.io jsonkeeper.com myjson.com getpantry.cloud extendsclass.com crudcrud.com
      api.thingspeak.com`,
  },
  notification: {
    named: { ntfy: "ntfy.sh", "Telegram Bot API": "api.telegram.org", Bark: "api.day.app", "IFTTT Webhooks": "maker.ifttt.com" },
    others: "hooks.slack.com hooks.zapier.com api.pushover.net api.pushbullet.com patchbay.pub notify.run hc-ping.com",
  },
};
