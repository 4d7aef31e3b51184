const TWO_TO_32 = 2 ** 32;
/** Up to this length, copying a text letter by letter is quicker than a call into Node. */
const SHORT_TEXT = 64;

/** Writes values in ClickHouse's RowBinary format, which needs no escaping and costs the server least to read. */
export class RowBinary {
  #buffer: Buffer;
  #view: DataView;
  #length = 0;

  constructor(expectedBytes: number) {
    this.#buffer = Buffer.allocUnsafe(expectedBytes);
    this.#view = new DataView(this.#buffer.buffer, this.#buffer.byteOffset);
  }

  uint8(value: number): this {
    const offset = this.#claim(1);
    this.#view.setUint8(offset, value);
    return this;
  }

  int32(value: number): this {
    const offset = this.#claim(4);
    this.#view.setInt32(offset, value, true);
    return this;
  }

  int64(value: number): this {
    return this.int32(value >>> 0).int32(Math.floor(value / TWO_TO_32));
  }

  float64(value: number): this {
    const offset = this.#claim(8);
    this.#view.setFloat64(offset, value, true);
    return this;
  }

  text(value: string | null): this {
    if (!value) return this.uint8(0);
    if (value.length <= SHORT_TEXT && this.#ascii(value)) return this;
    const size = Buffer.byteLength(value);
    this.#size(size).#reserve(size);
    this.#length += this.#buffer.write(value, this.#length, size);
    return this;
  }

  /** A String that need not be text. */
  blob(value: Uint8Array): this {
    this.#size(value.length);
    const offset = this.#claim(value.length);
    this.#buffer.set(value, offset);
    return this;
  }

  finish(): Buffer {
    return this.#buffer.subarray(0, this.#length);
  }

  /** Writes nothing and gives false unless all of the text is ASCII. */
  #ascii(value: string): boolean {
    this.#reserve(1 + value.length);
    const buffer = this.#buffer;
    let at = this.#length;
    buffer[at++] = value.length;
    for (let index = 0; index < value.length; index++) {
      const code = value.charCodeAt(index);
      if (code >= 0x80) return false;
      buffer[at++] = code;
    }
    this.#length = at;
    return true;
  }

  #size(size: number): this {
    let rest = size;
    for (; rest >= 0x80; rest >>>= 7) this.uint8((rest & 0x7f) | 0x80);
    return this.uint8(rest);
  }

  #claim(size: number): number {
    this.#reserve(size);
    this.#length += size;
    return this.#length - size;
  }

  #reserve(size: number): void {
    if (this.#length + size <= this.#buffer.length) return;
    const grown = Buffer.allocUnsafe(2 * (this.#length + size));
    this.#buffer.copy(grown, 0, 0, this.#length);
    this.#buffer = grown;
    this.#view = new DataView(grown.buffer, grown.byteOffset);
  }
}
