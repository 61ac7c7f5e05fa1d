/** Requests to the HTTP API.  A refusal is thrown as a Failure. */
import { Failure } from "./failure";
import type { Fault } from "./types";

export const LOGIN_PAGE = "/login";

interface Options {
	body?: unknown;
	headers?: Record<string, string>;
	signal?: AbortSignal;
}

export async function send(method: string, path: string, options: Options = {}): Promise<Response> {
	const response = await fetch(`/v1/${path}`, {
		method,
		// X-Requested-With keeps the browser's own password dialog away.
		headers: {
			"Content-Type": "application/json",
			"X-Requested-With": "console",
			...options.headers,
		},
		body: options.body instanceof Blob ? options.body : JSON.stringify(options.body),
		signal: options.signal,
	});
	if (response.ok) return response;
	if (response.status === 401 && location.pathname !== LOGIN_PAGE) location.assign(LOGIN_PAGE);
	throw new Failure(((await response.json()) as { error: Fault }).error);
}

export async function get<T>(path: string): Promise<T> {
	return (await (await send("GET", path)).json()) as T;
}

export async function post<T>(path: string, body: unknown): Promise<T> {
	return (await (await send("POST", path, { body })).json()) as T;
}
