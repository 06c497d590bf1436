/** What the map has for the key, made on first use. */
export function memo<K, V>(
  known: {get(key: K): V | undefined; set(key: K, value: V): unknown},
  key: K,
  make: () => V,
): V {
  const value = known.get(key) ?? make()
  known.set(key, value)
  return value
}
