import { useEffect, useLayoutEffect, useRef, useState } from "react";
import { useKeys } from "./use-keys";

/**
 * The row that keys act on. It follows the focus, stays with its alert when new ones arrive, and passes to the next row
 * when its alert leaves the list. While `frozen` it does not pass on, so that an open dialog never changes its subject.
 */
export function useCursor(ids: readonly string[], frozen: boolean) {
  const list = useRef<HTMLUListElement>(null);
  const [cursor, setCursor] = useState<{ id: string; index: number } | null>(null);
  const index = cursor ? ids.indexOf(cursor.id) : -1;

  function focusRow(wanted: number): void {
    list.current?.children[Math.max(0, Math.min(wanted, ids.length - 1))]?.querySelector("a")?.focus();
  }

  useKeys({ j: () => focusRow(index + 1), k: () => focusRow(index - 1) });
  // Before the paint, or a key pressed as the row leaves would find no alert, and what is typed next would act as shortcuts.
  useLayoutEffect(() => {
    if (!cursor || frozen) return;
    if (index >= 0) {
      if (index !== cursor.index) setCursor({ id: cursor.id, index });
    } else if (ids.length > 0 && document.activeElement === document.body) focusRow(cursor.index);
    else setCursor(null);
  });

  // Once the reviewer has moved on to another part of the page, a stray key must not decide an alert that is out of sight.
  useEffect(() => {
    function onFocus({ target }: FocusEvent): void {
      const isNear =
        target instanceof Element && (target.closest("[role=dialog]") || list.current?.parentElement?.contains(target));
      if (!isNear) setCursor(null);
    }
    document.addEventListener("focusin", onFocus);
    return () => document.removeEventListener("focusin", onFocus);
  }, []);

  return { list, cursorId: cursor?.id, moveTo: (id: string) => setCursor({ id, index: ids.indexOf(id) }) };
}
