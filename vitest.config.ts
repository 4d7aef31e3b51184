import { configDefaults, defineConfig } from "vitest/config";

const SOURCE = "{app,cli,components,db,ingest,lib,scripts,usecases}/**";
const SERVICE_TESTS = `${SOURCE}/*.service.test.ts`;
const timeouts = { testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "unit",
          include: [`${SOURCE}/*.test.{ts,tsx}`],
          exclude: [...configDefaults.exclude, SERVICE_TESTS],
          // Loading the product's modules again for each file would take longer than most files' tests.
          isolate: false,
          ...timeouts,
        },
      },
      { test: { name: "services", include: [SERVICE_TESTS], ...timeouts } },
    ],
  },
});
