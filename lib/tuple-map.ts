interface Leaf<Key, Value> {
  key: Key;
  value: Value;
}

type Branch<Key, Value> = Map<unknown, Branch<Key, Value> | Leaf<Key, Value>>;

/**
 * A map whose keys are lists of plain values other than NaN, all of one length. It looks up only as many of a key's values as tell it from the
 * others and compares the rest, which is several times as fast as joining them into a string. Put the most telling values first.
 */
export class TupleMap<Key extends unknown[], Value> {
  readonly #root: Branch<Key, Value> = new Map();
  /** In the order in which they were added. */
  readonly entries: Leaf<Key, Value>[] = [];

  /** The key's value, which `create` makes where there is none. The caller may go on to change `key`. */
  getOrAdd(key: Key, create: () => Value): Value {
    for (let branch = this.#root, depth = 0; ; depth++) {
      const node = branch.get(key[depth]);
      if (node instanceof Map) {
        branch = node;
      } else if (node === undefined) {
        const leaf = { key: key.slice() as Key, value: create() };
        branch.set(key[depth], leaf);
        this.entries.push(leaf);
        return leaf.value;
      } else if (agreeFrom(depth + 1, node.key, key)) {
        return node.value;
      } else {
        const split: Branch<Key, Value> = new Map().set(node.key[depth + 1], node);
        branch.set(key[depth], split);
        branch = split;
      }
    }
  }
}

function agreeFrom(start: number, a: readonly unknown[], b: readonly unknown[]): boolean {
  for (let at = start; at < a.length; at++) if (a[at] !== b[at]) return false;
  return true;
}
