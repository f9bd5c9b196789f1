import { defineConfig } from 'vitest/config';
import base, { SLOW } from '../vitest.config.ts';

export default defineConfig({ test: { ...base.test, include: SLOW, exclude: [], maxWorkers: 2 } });
