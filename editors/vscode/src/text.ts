export function errorText(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Users' text for a label or notification, where VS Code would read `$(name)` as an icon and `[a](b)` as a link. */
export function literal(text: string): string {
  return text.replaceAll("$(", "$\u200b(").replaceAll("](", "]\u200b(");
}
