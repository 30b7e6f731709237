/**
 * All that goes to the Temporal server passes through here, and is masked. A journey repeats itself, so a large
 * payload is also compressed. Small ones stay readable.
 */
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import type { DataConverter } from "@temporalio/client";
import { maskForRemote } from "../../system/secrets/mask.ts";

type Codec = NonNullable<DataConverter["payloadCodecs"]>[number];
type Payload = Parameters<Codec["encode"]>[0][number];

const PLAIN_BYTES = 16_384;
const PACKED = "lineage-brotli";

function pack(data: Uint8Array | string): Buffer {
  return brotliCompressSync(data, { params: { [constants.BROTLI_PARAM_QUALITY]: 4 } });
}

export function packedSize(value: unknown): number {
  return pack(JSON.stringify(value)).length;
}

function maskPayload(payload: Payload): Payload {
  const encoding = Buffer.from(payload.metadata?.encoding ?? []).toString();
  if (!payload.data || encoding !== "json/plain") return payload;
  const value: unknown = JSON.parse(Buffer.from(payload.data).toString());
  return { ...payload, data: Buffer.from(JSON.stringify(maskForRemote(value))) };
}

const codec: Codec = {
  encode: async (payloads) =>
    payloads
      .map(maskPayload)
      .map((payload) =>
        payload.data && payload.data.length > PLAIN_BYTES
          ? { metadata: { ...payload.metadata, [PACKED]: Buffer.from("1") }, data: pack(payload.data) }
          : payload,
      ),
  decode: async (payloads) =>
    payloads.map((payload) => {
      const { [PACKED]: packed, ...metadata } = payload.metadata ?? {};
      return packed && payload.data ? { metadata, data: brotliDecompressSync(payload.data) } : payload;
    }),
};

export const dataConverter = { payloadCodecs: [codec] };
