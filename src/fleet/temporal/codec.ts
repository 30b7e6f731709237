/**
 * Compresses large payloads, which are mostly journeys and compress well. Small ones stay readable in Temporal's
 * UI.
 */
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import type { DataConverter } from "@temporalio/client";

type Codec = NonNullable<DataConverter["payloadCodecs"]>[number];

const PLAIN_BYTES = 16_384;
const PACKED = "lineage-brotli";

function pack(data: Uint8Array | string): Buffer {
  return brotliCompressSync(data, { params: { [constants.BROTLI_PARAM_QUALITY]: 4 } });
}

export function packedSize(value: unknown): number {
  return pack(JSON.stringify(value)).length;
}

const codec: Codec = {
  encode: async (payloads) =>
    payloads.map((payload) =>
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
