/**
 * Every request that this program can make. The paths are relative to the service's configured URL.
 * Nothing here can place an order or change an account or a session.
 */
const ROUTES = {
  flex: [/^GET \/SendRequest$/, /^GET \/GetStatement$/],
  gateway: [
    /^POST \/tickle$/,
    /^GET \/portfolio\/(accounts|subaccounts2?)$/,
    /^GET \/portfolio\/[A-Za-z0-9][\w-]*\/(summary|ledger|positions\/\d+)$/,
    /^GET \/trsrv\/secdef$/,
  ],
  directory: [/^GET $/],
  ping: [/^GET \/(start|\d+)$/],
};

export type Service = keyof typeof ROUTES;

export const isAllowed = (service: Service, method: string, path: string): boolean =>
  ROUTES[service].some((route) => route.test(`${method} ${path}`));
