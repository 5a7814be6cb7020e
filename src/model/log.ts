/** What the job tells its caller while it works. The CLI backs this with pino. */
export type Log = Record<"debug" | "info" | "warn" | "error", (message: string, fields?: object) => void>;
