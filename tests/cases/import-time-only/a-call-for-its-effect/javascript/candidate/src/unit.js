import dns from "node:dns";

dns.setServers([]);
