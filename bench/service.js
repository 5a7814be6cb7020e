import { once } from "node:events";
import { createServer } from "node:http";

const ACCEPTED =
  "<FlexStatementResponse><Status>Success</Status><ReferenceCode>1</ReferenceCode></FlexStatementResponse>";

/** A Flex service on loopback with no limits, whose statement is ready at the first poll. `config` points a run at it. */
export async function serve(statement, settings = {}) {
  const server = createServer(({ url }, response) => response.end(url.startsWith("/Send") ? ACCEPTED : statement()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const base_url = `http://127.0.0.1:${server.address().port}`;
  const flex = { logins: [{ query_id: "1", token: "simulated-token" }], base_url, ...settings };
  return { config: JSON.stringify({ flex, option_directory: { enabled: false } }), close: () => server.close() };
}
