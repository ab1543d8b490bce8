tool: saying
